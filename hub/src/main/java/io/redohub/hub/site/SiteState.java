package io.redohub.hub.site;

import io.redohub.proto.model.Failure;
import io.redohub.proto.wire.message.Progress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the hub knows of one site now. Its lock is never held across a disk or network call. */
final class SiteState {
    private static final Logger LOG = LoggerFactory.getLogger(SiteState.class);

    /** One agent's hold on the site. The feed that has it polls for what others have asked of it. */
    static final class Attachment {
        private final String agentId;
        private final Runnable wake;
        private final AtomicBoolean retry = new AtomicBoolean();
        private volatile @Nullable Failure eviction;
        private volatile boolean replaced;

        private Attachment(String agentId, Runnable wake) {
            this.agentId = agentId;
            this.wake = wake;
        }

        boolean takeRetry() {
            return retry.getAndSet(false);
        }

        /** Why the agent must go for good, if it must. */
        @Nullable
        Failure eviction() {
            return eviction;
        }

        /** Whether the same agent has connected again, so that this connection is a dead one. */
        boolean isReplaced() {
            return replaced;
        }
    }

    private volatile Site site;
    private volatile @Nullable Attachment attachment;
    private @Nullable Failure removal;
    private boolean unsaved;
    private long sentPosition;
    private long changes;
    private List<String> staleTables = List.of();

    /** Why the agent is not applying, in its own words. */
    private @Nullable String agentProblem;

    /** Why the hub cannot serve it. This outlasts the connection, which is closed because of it. */
    private @Nullable String hubProblem;

    SiteState(Site site) {
        this.site = site;
    }

    Site site() {
        return site;
    }

    synchronized Attachment attach(String agentId, Runnable wake) {
        Attachment earlier = attachment;
        if (removal != null) {
            throw removal;
        }
        if (earlier != null && !earlier.agentId.equals(agentId)) {
            throw new Failure(
                    "Another agent is already running for site " + site.name() + ".",
                    "Stop that one first, or add a site of its own for this one.");
        }
        if (earlier != null) {
            earlier.replaced = true;
            earlier.wake.run();
        }
        Attachment latest = new Attachment(agentId, wake);
        attachment = latest;
        return latest;
    }

    synchronized void detach(Attachment ending) {
        if (attachment == ending) {
            attachment = null;
            agentProblem = null;
        }
    }

    synchronized void evict(Failure reason) {
        removal = reason;
        Attachment current = attachment;
        if (current != null) {
            current.eviction = reason;
        }
        wake();
    }

    synchronized void setPaused(boolean paused) {
        site = site.withPaused(paused);
        Attachment current = attachment;
        if (current != null && !paused) {
            current.retry.set(true);
        }
        wake();
    }

    void wake() {
        Attachment current = attachment;
        if (current != null) {
            current.wake.run();
        }
    }

    synchronized void report(Attachment from, Progress progress) {
        if (attachment != from) {
            return;
        }
        if (progress.hasPosition()) {
            unsaved |= !Objects.equals(site.position(), progress.getPosition());
            site = site.withPosition(progress.getPosition());
            staleTables = progress.getStaleTablesList();
        }
        changes += progress.getChanges();
        // It is the agent's text, and must not be able to pass for further lines of our log.
        String problem =
                progress.getProblem().isEmpty() ? null : progress.getProblem().replaceAll("\\p{Cntrl}+", " ");
        if (problem != null && !problem.equals(agentProblem)) {
            LOG.warn("Site {} is stopped: {}", site.name(), problem);
        }
        agentProblem = problem;
    }

    /** Records that the hub has served the site, perhaps with nothing new, up to a position. */
    synchronized void served(long position) {
        sentPosition = position;
        hubProblem = null;
    }

    synchronized void cannotServe(Failure reason) {
        if (!reason.message().equals(hubProblem)) {
            LOG.warn("{}", reason.message());
        }
        hubProblem = reason.message();
    }

    synchronized long highestPosition() {
        return Math.max(sentPosition, position());
    }

    private long position() {
        return Objects.requireNonNullElse(site.position(), site.startPosition());
    }

    synchronized Optional<Site> takeUnsaved() {
        Optional<Site> moved = unsaved ? Optional.of(site) : Optional.empty();
        unsaved = false;
        return moved;
    }

    synchronized SiteStatus status(java.util.function.LongFunction<Duration> lagAt, Duration liveLag) {
        String problem = hubProblem == null ? agentProblem : hubProblem;
        Duration lag = lagAt.apply(position());
        String state;
        if (site.paused()) {
            state = "paused";
        } else if (problem != null) {
            state = "stopped";
        } else if (site.position() == null) {
            state = "new";
        } else if (attachment == null) {
            state = "offline";
        } else {
            state = lag.compareTo(liveLag) > 0 ? "catching-up" : "live";
        }
        return new SiteStatus(
                site.name(),
                state,
                "main",
                position(),
                site.position() != null,
                lag.toSeconds(),
                changes,
                problem,
                staleTables);
    }
}
