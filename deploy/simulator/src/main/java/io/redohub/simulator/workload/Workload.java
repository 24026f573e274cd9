package io.redohub.simulator.workload;

/** Activity on a simulated database: call {@link #populate} once, {@link #step} at will, then {@link #finish}. */
public interface Workload {
    /** Commits the rows that the tables start with. */
    void populate();

    /** Runs until one more transaction has ended. Others may be left open. */
    void step();

    /** Ends the open transactions, without archiving the log. Stepping may go on afterwards. */
    void finish();

    default void run(long steps) {
        for (long step = 0; step < steps; step++) {
            step();
        }
    }
}
