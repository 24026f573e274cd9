package io.redohub.simulator.workload;

import io.redohub.simulator.SimulatedOracle;

/** Transactions of ten inserts each into BENCH.EVENTS. */
public final class InsertsWorkload extends InterleavedWorkload {
    private static final int ROWS_PER_TRANSACTION = 10;

    private final EventTable events;

    public InsertsWorkload(SimulatedOracle db, boolean keepsRows) {
        super(db);
        this.events = new EventTable(db, keepsRows);
    }

    /** The table starts empty. */
    @Override
    public void populate() {}

    @Override
    void plan(Script script) {
        for (int i = 0; i < ROWS_PER_TRANSACTION; i++) {
            script.then(() -> events.insertNext(script.session()));
        }
        script.thenCommit();
    }
}
