package io.redohub.hub.admin;

import io.redohub.hub.site.SiteStatus;
import io.redohub.hub.site.Sites;
import io.redohub.hub.source.CaptureReport;
import io.redohub.hub.stream.StreamView;
import io.redohub.proto.wire.BlockHeader;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer of {@code /api/status} and {@code redohub status --json}. Scripts read it, so fields are only ever added.
 *
 * @param position everything committed at or before it is in the journal
 * @param floor the lowest position from which a site can start
 * @param sourceTime the latest commit time seen in the redo, in ISO 8601
 * @param state {@code running}, {@code waiting} (for a log that should be there) or {@code stopped}
 */
public record HubStatus(
        String source,
        long position,
        long floor,
        @Nullable String sourceTime,
        String state,
        @Nullable String problem,
        CaptureReport capture,
        List<SiteStatus> sites) {

    static HubStatus of(StreamView stream, Sites sites) {
        BlockHeader head = stream.head();
        StreamView.Status status = stream.status();
        return new HubStatus(
                stream.source(),
                head.position(),
                head.floor(),
                head.sourceTime() == 0
                        ? null
                        : Instant.ofEpochSecond(head.sourceTime()).toString(),
                status.stopped() ? "stopped" : status.problem() == null ? "running" : "waiting",
                status.problem(),
                status.capture(),
                sites.status(head.position()));
    }
}
