package io.redohub.simulator.workload;

import io.redohub.simulator.Session;
import io.redohub.simulator.SimulatedOracle;

/**
 * One transaction that inserts the ids from 1 to a given number into BENCH.EVENTS. A step adds a thousand of them, and
 * {@link #finish} adds the rest and commits. No row is kept, so memory is bounded unless a commit listener wants them.
 */
public final class GiantTransactionWorkload implements Workload {
    private static final int ROWS_PER_STEP = 1000;

    private final EventTable events;
    private final Session session;
    private final long rows;

    public GiantTransactionWorkload(SimulatedOracle db, long rows) {
        this.events = new EventTable(db, false);
        this.session = db.session();
        this.rows = rows;
    }

    /** The table starts empty. */
    @Override
    public void populate() {}

    @Override
    public void step() {
        for (int i = 0; i < ROWS_PER_STEP && events.inserted() < rows; i++) {
            events.insertNext(session);
        }
        session.forgetUndo();
    }

    @Override
    public void finish() {
        while (events.inserted() < rows) {
            step();
        }
        session.commit();
    }
}
