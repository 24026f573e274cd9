package io.redohub.agent.apply;

import io.redohub.agent.target.SiteState;
import io.redohub.proto.model.Failure;
import io.redohub.proto.wire.message.Progress;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the log and the hub are told about the site: each problem once, and when it is over. */
final class SiteReport {
    private static final Logger LOG = LoggerFactory.getLogger(SiteReport.class);

    private final String site;
    private final HubConversation hub;
    private final Set<String> logged = new HashSet<>();
    private @Nullable SiteState state;
    private boolean readable;
    private long unreportedChanges;
    private String problem = "";
    private Stage problemStage = Stage.CLAIM;

    SiteReport(String site, HubConversation hub) {
        this.site = site;
        this.hub = hub;
    }

    /** Whether the call ended a problem. Getting as far as a stage that fails later on does not. */
    boolean succeeded(Stage stage, SiteState now, long changes) {
        SiteState was = state;
        state = now;
        readable = true;
        unreportedChanges += changes;
        logDifferences(was, now);
        boolean advanced = was != null && now.position() > was.position();
        boolean mended = !problem.isEmpty() && (advanced || stage.compareTo(problemStage) >= 0);
        if (mended) {
            LOG.info("Site {} is applying again, and is at position {}.", site, now.position());
            problem = "";
            logged.clear();
        }
        send();
        return mended;
    }

    private void logDifferences(@Nullable SiteState was, SiteState now) {
        if (was == null) {
            LOG.info("Site {} is at position {}.", site, now.position());
        } else if (now.position() < was.position()) {
            LOG.warn(
                    "The target went back from position {} to {}, as after a failover or a restore."
                            + " The agent asks the hub for those changes again.",
                    was.position(),
                    now.position());
        }
        if (was == null || !was.staleTables().equals(now.staleTables())) {
            now.staleTables().stream()
                    .filter(table -> was == null || !was.staleTables().contains(table))
                    .forEach(table -> LOG.warn(
                            "Table {} is stale: the hub stopped capturing it, so the site no longer keeps it current.",
                            table));
        }
    }

    /** The position is left out of reports while the target is not {@code stillReadable}. */
    void failed(Stage stage, Failure failure, boolean stillReadable) {
        if (logged.add(failure.message())) {
            LOG.error("{}", failure.message());
        }
        problem = failure.message();
        problemStage = stage;
        readable = stillReadable;
        send();
    }

    /** A hub that has just welcomed the agent may know nothing of a standing problem. */
    void repeatProblem() {
        if (!problem.isEmpty()) {
            send();
        }
    }

    private void send() {
        Progress.Builder progress = Progress.newBuilder().setProblem(problem).setChanges(unreportedChanges);
        if (state != null) {
            progress.addAllStaleTables(state.staleTables());
            if (readable) {
                progress.setPosition(state.position());
            }
        }
        if (hub.report(progress)) {
            unreportedChanges = 0;
        }
    }
}
