package io.redohub.simulator.workload;

import io.redohub.simulator.SimulatedOracle;
import io.redohub.simulator.Table;
import io.redohub.simulator.TableRow;
import io.redohub.simulator.schema.Column;
import io.redohub.simulator.schema.TableDefinition;
import java.util.SplittableRandom;

/** Transactions that each update an indexed column in one row of BENCH.ITEMS, chosen evenly from all of them. */
public final class SpreadUpdatesWorkload extends InterleavedWorkload {
    private static final String DESCRIPTION = "an item with a description of about the usual length";
    private static final int SCORES = 1_000_000_000;

    private final SimulatedOracle db;
    private final SplittableRandom random;
    private final int rows;
    private final Table items;

    public SpreadUpdatesWorkload(SimulatedOracle db, int rows) {
        super(db);
        this.db = db;
        this.random = db.newRandom();
        this.rows = rows;
        this.items = db.create(TableDefinition.table(
                        "BENCH",
                        "ITEMS",
                        Column.number("ID", 9, 0),
                        Column.number("SCORE", 9, 0),
                        Column.varchar2("DESCRIPTION", 100))
                .primaryKey("ID")
                .indexed("SCORE"));
    }

    @Override
    public void populate() {
        BulkLoad.load(db, items, rows, id -> new Object[] {id, random.nextInt(SCORES), DESCRIPTION});
    }

    @Override
    void plan(Script script) {
        TableRow item = items.row(1 + random.nextInt(rows));
        script.thenWhenFree(item, () -> script.session().update(item.set("SCORE", random.nextInt(SCORES))));
        script.thenCommit();
    }
}
