package io.redohub.agent.batch;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rows of a batch by the identity that they now hold, which several can share. Every step takes constant time. */
final class Holders {
    private final Map<Identity, RowChange> first = new HashMap<>();
    private final Map<Identity, Crowd> others = new HashMap<>();

    void add(RowChange row) {
        if (first.putIfAbsent(row.identity(), row) != null) {
            others.computeIfAbsent(row.identity(), identity -> new Crowd()).add(row);
        }
    }

    /**
     * Removes and returns the row that {@code change} is about, or null if the batch has not touched it. A row that
     * this transaction touched is it only if the row ids agree. One left by an earlier transaction needs no such proof,
     * and could not give it.
     */
    @Nullable
    RowChange take(RowChange change) {
        Identity identity = change.origin();
        RowChange row = first.get(identity);
        boolean earlier = row != null && row.transaction() != change.transaction();
        if (row != null && !earlier && row.hasRowIdOf(change)) {
            return first.remove(identity);
        }
        Crowd crowd = others.isEmpty() ? null : others.get(identity);
        RowChange other = crowd == null ? null : crowd.take(change);
        return other == null && earlier ? first.remove(identity) : other;
    }

    /** Whether any row holds {@code identity} that the row id does not prove to be the one {@code change} is about. */
    boolean hasRivalFor(RowChange change, Identity identity) {
        RowChange row = first.get(identity);
        Crowd crowd = others.get(identity);
        return (row != null && !(change.hasRowId() && row.hasRowIdOf(change))) || (crowd != null && !crowd.isEmpty());
    }

    private static final class Crowd {
        private final Deque<RowChange> earlier = new ArrayDeque<>(1);
        private final Map<Identity, RowChange> byRowId = new TreeMap<>();
        private long transaction;

        void add(RowChange row) {
            moveTo(row.transaction());
            RowChange withoutRowId = byRowId.put(row.rowId(), row);
            if (withoutRowId != null) {
                earlier.add(withoutRowId);
            }
        }

        @Nullable
        RowChange take(RowChange change) {
            moveTo(change.transaction());
            RowChange row = byRowId.remove(change.rowId());
            return row == null ? earlier.pollLast() : row;
        }

        boolean isEmpty() {
            return earlier.isEmpty() && byRowId.isEmpty();
        }

        private void moveTo(long next) {
            if (next != transaction) {
                earlier.addAll(byRowId.values());
                byRowId.clear();
                transaction = next;
            }
        }
    }
}
