package io.redohub.agent.target.postgres;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a statement joins its rows to a table. The planner is not left to choose for a large set: it scans a whole table
 * to save a few probes, and with stale statistics it nests one scan inside another.
 */
enum Plan {
    /** An index or TID probe for each row. */
    PROBE(true, false),
    /** One pass over the table. */
    SCAN(false, true),
    /** The planner's own, for so few rows that no plan is ruinous, and some index of the user's may serve. */
    FREE(true, true);

    private static final int FEW_ROWS = 16;

    private final boolean loops;
    private final boolean scans;

    Plan(boolean loops, boolean scans) {
        this.loops = loops;
        this.scans = scans;
    }

    static Plan withoutIndex(int rows) {
        return rows <= FEW_ROWS ? FREE : SCAN;
    }

    /** A statement that puts this plan in force for the rest of the transaction. */
    String settings() {
        return "SELECT 0, set_config('enable_nestloop', '" + loops + "', true)"
                + Stream.of("seqscan", "bitmapscan", "hashjoin", "mergejoin")
                        .map(method -> ", set_config('enable_" + method + "', '" + scans + "', true)")
                        .collect(Collectors.joining());
    }

    /**
     * Compares a table's column with a row's value. Under {@link #PROBE}, plain equality would still let the planner
     * walk a whole index as the outer loop, which it does for a table that was empty when last analysed.
     */
    String equal(String column, String value) {
        return this == PROBE ? column + " = ANY (ARRAY[" + value + "])" : column + " = " + value;
    }
}
