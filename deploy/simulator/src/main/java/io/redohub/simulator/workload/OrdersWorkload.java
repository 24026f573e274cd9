package io.redohub.simulator.workload;

import io.redohub.simulator.SimulatedOracle;
import io.redohub.simulator.Table;
import io.redohub.simulator.TableRow;
import io.redohub.simulator.schema.Column;
import io.redohub.simulator.schema.TableDefinition;
import java.math.BigDecimal;
import java.util.SplittableRandom;

/**
 * Transactions that each reprice one row of BENCH.ORDERS, chosen evenly from all of them. The rows are wide, and of the
 * table's three secondary indexes an update changes two.
 */
public final class OrdersWorkload extends InterleavedWorkload {
    private static final String ADDRESS = "a delivery address, with instructions for the driver. ".repeat(3);
    private static final int CUSTOMERS = 1_000_000;

    private final SimulatedOracle db;
    private final SplittableRandom random;
    private final int rows;
    private final Table orders;

    public OrdersWorkload(SimulatedOracle db, int rows) {
        super(db);
        this.db = db;
        this.random = db.newRandom();
        this.rows = rows;
        this.orders = db.create(TableDefinition.table(
                        "BENCH",
                        "ORDERS",
                        Column.number("ID", 9, 0),
                        Column.number("CUSTOMER", 9, 0),
                        Column.number("TOTAL", 12, 2),
                        Column.timestamp("CHANGED_AT", 6),
                        Column.varchar2("ADDRESS", 200))
                .primaryKey("ID")
                .indexed("CUSTOMER", "TOTAL", "CHANGED_AT"));
    }

    @Override
    public void populate() {
        BulkLoad.load(db, orders, rows, id -> new Object[] {id, random.nextInt(CUSTOMERS), total(), db.now(), ADDRESS});
    }

    @Override
    void plan(Script script) {
        TableRow order = orders.row(1 + random.nextInt(rows));
        script.thenWhenFree(
                order, () -> script.session().update(order.set("TOTAL", total()).set("CHANGED_AT", db.now())));
        script.thenCommit();
    }

    private BigDecimal total() {
        return BigDecimal.valueOf(random.nextInt(100_000_000), 2);
    }
}
