package io.redohub.hub.stream;

import static java.util.Objects.requireNonNull;

import io.redohub.hub.journal.Journal;
import io.redohub.hub.source.Capture;
import io.redohub.hub.source.CaptureReport;
import io.redohub.hub.source.RestartPoint;
import io.redohub.hub.source.Source;
import io.redohub.hub.source.SourceRewound;
import io.redohub.proto.model.Catalog;
import io.redohub.proto.model.Failure;
import io.redohub.proto.runtime.Duty;
import io.redohub.proto.wire.BlockHeader;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pulls a capture into a journal. A failure stops it at the last whole position, and it keeps trying from there. */
public final class CaptureStream implements Duty, StreamView {
    /** Large enough to compress well, and small enough that a site's buffers hold several. */
    public static final int BLOCK_BYTES = 256 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(CaptureStream.class);

    /** How long captured changes may wait to be forced while more keep coming. With no more coming, they do not wait. */
    private static final long COMMIT_NANOS = Duration.ofMillis(50).toNanos();

    private static final long LEAST_RETRY_NANOS = Duration.ofSeconds(1).toNanos();

    /** A retry reads logs again, so the pause is this many times as long as that took. */
    private static final int RETRY_FACTOR = 5;

    /** A log that is being copied looks like a fault for a moment. */
    private static final long QUIET_OBSTACLE_NANOS = Duration.ofSeconds(2).toNanos();

    private final Source source;
    private final Journal journal;
    private final StreamStore store;
    private final Audience audience;
    private final LongSupplier nanoTime;
    private final int blockBytes;
    private final int catalog;

    private record Run(Capture capture, BlockBuilder blocks, long startedAt) {}

    private @Nullable Run run;
    private @Nullable String restartPlace;
    private long committedAt;
    private long committedNumber;
    private long retryAt;

    /** The latest failure, until capture gets past the position where it happened. */
    private @Nullable Failure failure;

    private long failedAtPosition;
    private long problemSince;
    private @Nullable String loggedProblem;

    private volatile Status status = new Status(CaptureReport.NONE, null, false, null);
    private volatile Runnable onChange = () -> {};

    /** Throws a {@link Failure} if the journal was not made from this source and these tables. */
    public CaptureStream(
            Source source,
            Journal journal,
            StreamStore store,
            Audience audience,
            int blockBytes,
            LongSupplier nanoTime) {
        this.source = source;
        this.journal = journal;
        this.store = store;
        this.audience = audience;
        this.blockBytes = blockBytes;
        this.nanoTime = nanoTime;
        catalog = new StreamStart(source, journal, store)
                .prepare(!audience.isEmpty())
                .catalog()
                .version();
        retryAt = nanoTime.getAsLong();
    }

    /** Sets what to call, on the capture thread, when the head has moved. */
    public void onNewHead(Runnable listener) {
        onChange = listener;
    }

    @Override
    public boolean poll() {
        long now = nanoTime.getAsLong();
        if (run == null && now - retryAt < 0) {
            return false;
        }
        try {
            Run current = run == null ? open(now) : run;
            boolean more = pull(current);
            if (!more || now - committedAt >= COMMIT_NANOS) {
                commit(current);
                if (!more || head().position() > failedAtPosition) {
                    failure = null;
                }
                publish(current.capture().report());
            }
            return more;
        } catch (Failure stop) {
            fail(stop);
            return false;
        }
    }

    private Run open(long now) {
        journal.discardTail();
        BlockHeader head = head();
        RestartPoint from = store.restartPoint(head.position()).orElse(null);
        restartPlace = from == null ? null : from.place();
        committedNumber = head.number();
        run = new Run(source.open(from, head.position()), new BlockBuilder(journal, head, catalog, blockBytes), now);
        return run;
    }

    private boolean pull(Run current) {
        try {
            return current.capture().poll(current.blocks());
        } catch (Failure stop) {
            // Sites are owed everything up to the commit that cannot be passed.
            if (!current.blocks().isBroken()) {
                commit(current);
                status = new Status(current.capture().report(), status.problem(), status.stopped(), status.voidFrom());
            }
            throw stop;
        }
    }

    private void commit(Run current) {
        current.blocks().flush();
        committedAt = nanoTime.getAsLong();
        if (current.blocks().number() != committedNumber) {
            journal.commit();
            committedNumber = current.blocks().number();
            onChange.run();
        }
        RestartPoint point = current.capture().restartPoint();
        if (point != null && !point.place().equals(restartPlace)) {
            store.add(point);
            restartPlace = point.place();
        }
    }

    private void fail(Failure stop) {
        long spent = run == null ? 0 : nanoTime.getAsLong() - run.startedAt();
        // Only a retry's length says what the next will cost: the first run may have lasted for months.
        retryAt = nanoTime.getAsLong() + Math.max(LEAST_RETRY_NANOS, failure == null ? 0 : RETRY_FACTOR * spent);
        failure = stop;
        failedAtPosition = head().position();
        close();
        publish(status.capture());
    }

    private void publish(CaptureReport report) {
        Long voidFrom = failure instanceof SourceRewound rewound ? rewound.position() : null;
        String problem = failure == null
                ? report.obstacle()
                : failure.message() + (voidFrom == null ? "" : afterRewind(voidFrom));
        long now = nanoTime.getAsLong();
        if (!Objects.equals(problem, status.problem())) {
            problemSince = now;
        }
        status = new Status(report, problem, failure != null, voidFrom);
        if (!Objects.equals(problem, loggedProblem)
                && (problem == null || failure != null || now - problemSince >= QUIET_OBSTACLE_NANOS)) {
            loggedProblem = problem;
            if (problem == null) {
                LOG.info("Capture goes on.");
            } else {
                LOG.error("{}", problem);
            }
        }
    }

    private String afterRewind(long voidFrom) {
        List<String> wrong = audience.sitesAtOrPast(voidFrom);
        return (wrong.isEmpty()
                        ? " No site has any of that, and none will be sent it."
                        : " These sites have some of that, and need a reload: " + String.join(", ", wrong) + ".")
                + " To follow the new incarnation, start a hub on a new data folder, with a dictionary from after the RESETLOGS.";
    }

    @Override
    public String source() {
        return source.identity();
    }

    @Override
    public BlockHeader head() {
        return requireNonNull(journal.head());
    }

    @Override
    public Journal.Reader reader() {
        return journal.reader();
    }

    @Override
    public Catalog catalog(int version) {
        return store.catalog(version);
    }

    @Override
    public Status status() {
        return status;
    }

    @Override
    public void close() {
        Run closing = run;
        run = null;
        if (closing != null) {
            closing.capture().close();
        }
    }
}
