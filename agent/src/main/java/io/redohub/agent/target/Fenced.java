package io.redohub.agent.target;

import io.redohub.proto.model.Failure;

/** Another agent has claimed the target since this one did. */
public final class Fenced extends Failure {
    private static final long serialVersionUID = 1;

    Fenced() {
        super("Another agent has claimed the target.", "Run one agent for a site: stop the one that is not wanted.");
    }
}
