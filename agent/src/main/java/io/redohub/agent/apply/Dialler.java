package io.redohub.agent.apply;

import io.redohub.proto.wire.Link;
import io.redohub.proto.wire.message.AgentMessage;
import io.redohub.proto.wire.message.HubMessage;
import java.util.concurrent.CompletableFuture;

/** Opens links to the hub. */
public interface Dialler {
    /** Starts to connect. The future must end in time, with a link or with a {@link Failure} that says why not. */
    CompletableFuture<Link<HubMessage, AgentMessage>> dial();
}
