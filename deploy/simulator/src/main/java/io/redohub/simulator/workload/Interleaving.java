package io.redohub.simulator.workload;

import io.redohub.simulator.SimulatedOracle;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Runs several sessions a statement at a time, in random order. Their scripts must not be able to deadlock. */
final class Interleaving {
    private static final int SESSIONS = 8;

    private final List<Script> scripts = new ArrayList<>();
    private final SplittableRandom random;
    private final Consumer<Script> planTransaction;

    Interleaving(SimulatedOracle db, Consumer<Script> planTransaction) {
        this.random = db.newRandom();
        this.planTransaction = planTransaction;
        for (int i = 0; i < SESSIONS; i++) {
            scripts.add(new Script(db.session()));
        }
    }

    void runUntilOneEnds() {
        Script script;
        do {
            script = scripts.get(random.nextInt(SESSIONS));
            if (script.isDone()) {
                planTransaction.accept(script);
            }
            script.advance();
        } while (!script.isDone());
    }

    void runUntilAllEnd() {
        while (!scripts.stream().allMatch(Script::isDone)) {
            scripts.stream().filter(script -> !script.isDone()).forEach(Script::advance);
        }
    }
}
