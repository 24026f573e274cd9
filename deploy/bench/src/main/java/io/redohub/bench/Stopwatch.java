package io.redohub.bench;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Measures from when it is made. */
final class Stopwatch {
    /** Short beside what is timed, and long enough that asking takes little from it. */
    private static final Duration POLL_PAUSE = Duration.ofMillis(50);

    private static final Duration LIMIT = Duration.ofMinutes(30);

    private final long started = System.nanoTime();

    double seconds() {
        return (System.nanoTime() - started) / 1e9;
    }

    /** Waits for a condition, and returns the time at which it was seen to hold. */
    double secondsUntil(String what, BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            if (seconds() > LIMIT.toSeconds()) {
                throw new WrongResult("Gave up waiting for " + what + " after " + LIMIT.toMinutes() + " minutes.");
            }
            LockSupport.parkNanos(POLL_PAUSE.toNanos());
        }
        return seconds();
    }
}
