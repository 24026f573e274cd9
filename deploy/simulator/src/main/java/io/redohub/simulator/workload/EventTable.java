package io.redohub.simulator.workload;

import io.redohub.simulator.Session;
import io.redohub.simulator.SimulatedOracle;
import io.redohub.simulator.Table;
import io.redohub.simulator.schema.Column;
import io.redohub.simulator.schema.TableDefinition;
import java.util.SplittableRandom;

/** BENCH.EVENTS, which the insert workloads fill with rows numbered from 1. */
final class EventTable {
    private final SimulatedOracle db;
    private final SplittableRandom random;
    private final Table table;
    private long inserted;

    EventTable(SimulatedOracle db, boolean keepsRows) {
        this.db = db;
        this.random = db.newRandom();
        TableDefinition definition = TableDefinition.table(
                        "BENCH",
                        "EVENTS",
                        Column.number("ID", 18, 0),
                        Column.number("DEVICE", 9, 0),
                        Column.timestamp("SEEN_AT", 6),
                        Column.varchar2("PAYLOAD", 100))
                .primaryKey("ID");
        this.table = db.create(keepsRows ? definition : definition.withoutKeepingRows());
    }

    void insertNext(Session session) {
        String payload = "reading " + Long.toHexString(random.nextLong()) + " within the expected range";
        session.insert(table, ++inserted, random.nextInt(100_000), db.now(), payload);
    }

    long inserted() {
        return inserted;
    }
}
