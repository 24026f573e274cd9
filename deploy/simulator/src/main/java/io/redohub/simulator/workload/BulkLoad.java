package io.redohub.simulator.workload;

import io.redohub.simulator.Session;
import io.redohub.simulator.SimulatedOracle;
import io.redohub.simulator.Table;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fills a table in array inserts, with a commit after each. */
final class BulkLoad {
    private static final int BATCH_ROWS = 1000;

    private BulkLoad() {}

    /** Inserts the rows numbered from 1 to {@code count}. */
    static void load(SimulatedOracle db, Table table, int count, IntFunction<@Nullable Object[]> row) {
        Session session = db.session();
        for (int first = 1; first <= count; first += BATCH_ROWS) {
            int last = Math.min(count, first + BATCH_ROWS - 1);
            session.arrayInsert(
                    table, IntStream.rangeClosed(first, last).mapToObj(row).toList());
            session.commit();
        }
    }
}
