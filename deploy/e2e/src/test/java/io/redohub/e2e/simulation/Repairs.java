package io.redohub.e2e.simulation;

import java.time.Duration;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What has yet to be put right. Each repair is made once: in its own time, or when everything is healed. */
final class Repairs {
    /** Longer than any timeout or backoff of the product. */
    private static final Duration LONGEST_TROUBLE = Duration.ofSeconds(60);

    private final Scheduler scheduler;
    private final Chance chance;
    private final NavigableMap<Long, Runnable> pending = new TreeMap<>();
    private long count;

    Repairs(Scheduler scheduler, Chance chance) {
        this.scheduler = scheduler;
        this.chance = chance;
    }

    void later(Runnable repair) {
        long number = count;
        whenHealing(repair);
        scheduler.after(chance.mostlyShort(LONGEST_TROUBLE), () -> make(number));
    }

    void whenHealing(Runnable repair) {
        pending.put(count++, repair);
    }

    void makeAll() {
        while (!pending.isEmpty()) {
            make(pending.firstKey());
        }
    }

    private void make(long number) {
        Runnable repair = pending.remove(number);
        if (repair != null) {
            repair.run();
        }
    }
}
