package io.redohub.simulator.workload;

import io.redohub.simulator.SimulatedOracle;

/** Transactions of ten inserts each into BENCH.EVENTS. */
public final class InsertsWorkload implements Workload {
    private static final int ROWS_PER_TRANSACTION = 10;

    private final EventTable events;
    private final Interleaving clients;

    public InsertsWorkload(SimulatedOracle db, boolean keepsRows) {
        this.events = new EventTable(db, keepsRows);
        this.clients = new Interleaving(db, this::plan);
    }

    /** The table starts empty. */
    @Override
    public void populate() {}

    @Override
    public void step() {
        clients.runUntilOneEnds();
    }

    @Override
    public void finish() {
        clients.runUntilAllEnd();
    }

    private void plan(Script script) {
        for (int i = 0; i < ROWS_PER_TRANSACTION; i++) {
            script.then(() -> events.insertNext(script.session()));
        }
        script.thenCommit();
    }
}
