package io.redohub.simulator.workload;

import io.redohub.simulator.Savepoint;
import io.redohub.simulator.Session;
import io.redohub.simulator.TableRow;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/** The statements that a session has still to run in its transaction. */
final class Script {
    private final Session session;
    private final Deque<BooleanSupplier> statements = new ArrayDeque<>();

    Script(Session session) {
        this.session = session;
    }

    Session session() {
        return session;
    }

    void then(Runnable statement) {
        statements.add(() -> {
            statement.run();
            return true;
        });
    }

    /** Waits, as a real session would, until no other has the row locked. */
    void thenWhenFree(TableRow row, Runnable statement) {
        statements.add(() -> {
            boolean free = session.canChange(row);
            if (free) {
                statement.run();
            }
            return free;
        });
    }

    void thenCommit() {
        then(session::commit);
    }

    /** Adds statements that are undone by a rollback to a savepoint before them. */
    void thenUndone(Runnable addStatements) {
        Deque<Savepoint> savepoint = new ArrayDeque<>(1);
        then(() -> savepoint.add(session.savepoint()));
        addStatements.run();
        then(() -> session.rollbackTo(savepoint.remove()));
    }

    boolean isDone() {
        return statements.isEmpty();
    }

    /** Runs the next statement, unless it has to wait. */
    void advance() {
        if (statements.element().getAsBoolean()) {
            statements.remove();
        }
    }
}
