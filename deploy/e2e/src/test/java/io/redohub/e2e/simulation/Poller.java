package io.redohub.e2e.simulation;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Stands in for a duty's thread: it polls again soon after work or a wake-up, and otherwise after its idle wait. */
final class Poller {
    private static final long NEVER = Long.MAX_VALUE;

    private final Environment env;
    private final Duration longestDelay;
    private final Duration idleWait;
    private final BooleanSupplier poll;
    private long due = NEVER;
    private boolean stopped;

    /** Does nothing until it is first woken. */
    Poller(Environment env, Duration longestDelay, Duration idleWait, BooleanSupplier poll) {
        this.env = env;
        this.longestDelay = longestDelay;
        this.idleWait = idleWait;
        this.poll = poll;
    }

    void wake() {
        pollAfter(env.chance().mostlyShort(longestDelay));
    }

    void stop() {
        stopped = true;
    }

    private void pollAfter(Duration delay) {
        long time = env.scheduler().now() + delay.toNanos();
        if (time < due) {
            due = time;
            env.scheduler().after(delay, this::pollIfDue);
        }
    }

    private void pollIfDue() {
        if (stopped || due != env.scheduler().now()) {
            return;
        }
        due = NEVER;
        if (poll.getAsBoolean()) {
            wake();
        } else {
            pollAfter(idleWait);
        }
    }
}
