package io.redohub.hub.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a capture is doing, for the operator.
 *
 * @param obstacle what it is waiting for and how to supply that; null if it just awaits the next log
 * @param log the sequence of the log being read or awaited
 * @param oldestLogNeeded the sequence from which logs must be kept for the hub to restart
 * @param bytesRead since this capture was opened, as are {@code transactions} and {@code changes}
 * @param oldestOpen the oldest open transaction, which holds logs back, and the oldest few that have changed captured tables
 */
public record CaptureReport(
        @Nullable String obstacle,
        @Nullable Long log,
        @Nullable Long oldestLogNeeded,
        long bytesRead,
        long transactions,
        long changes,
        int openTransactions,
        long spilledBytes,
        List<OpenTransaction> oldestOpen) {

    public static final CaptureReport NONE = new CaptureReport(null, null, null, 0, 0, 0, 0, 0, List.of());

    /** A transaction that has yet to commit, and the size of the changes that are held for it. */
    public record OpenTransaction(String xid, long beginScn, long bytes, long spilledBytes) {}
}
