package io.redohub.agent.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Puts rows nearly in the order of their keys, which is all that the target's index needs to visit each page once.
 * Sorting numbers made from the keys is many times faster than comparing the keys themselves.
 */
final class KeyOrder {
    private static final int KEY_BYTES = 5;
    private static final int INDEX_BITS = 23;

    private KeyOrder() {}

    /** Sorts by the first bytes in which the keys differ. Rows that agree in those keep their order. */
    static List<RowChange> of(List<RowChange> rows) {
        if (rows.size() < 2 || rows.size() >= 1 << INDEX_BITS) {
            return rows;
        }
        int shared = sharedPrefix(rows);
        long[] order = new long[rows.size()];
        for (int index = 0; index < order.length; index++) {
            byte[] key = rows.get(index).origin().bytes();
            long start = 0;
            for (int at = shared; at < shared + KEY_BYTES; at++) {
                start = start << 8 | (at < key.length ? key[at] & 0xff : 0);
            }
            order[index] = start << INDEX_BITS | index;
        }
        Arrays.sort(order);
        List<RowChange> sorted = new ArrayList<>(order.length);
        for (long place : order) {
            sorted.add(rows.get((int) place & ((1 << INDEX_BITS) - 1)));
        }
        return sorted;
    }

    private static int sharedPrefix(List<RowChange> rows) {
        byte[] first = rows.get(0).origin().bytes();
        int shared = first.length;
        for (RowChange row : rows) {
            byte[] key = row.origin().bytes();
            int differs = Arrays.mismatch(first, 0, shared, key, 0, Math.min(shared, key.length));
            shared = differs < 0 ? shared : differs;
        }
        return shared;
    }
}
