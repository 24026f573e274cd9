package io.redohub.simulator.workload;

import io.redohub.simulator.SimulatedOracle;

/** A workload of several sessions that each run one planned transaction after another. */
public abstract class InterleavedWorkload implements Workload {
    private final Interleaving sessions;

    InterleavedWorkload(SimulatedOracle db) {
        sessions = new Interleaving(db, this::plan);
    }

    /** Writes a session's next transaction into its script. */
    abstract void plan(Script script);

    @Override
    public final void step() {
        sessions.runUntilOneEnds();
    }

    @Override
    public final void finish() {
        sessions.runUntilAllEnd();
    }
}
