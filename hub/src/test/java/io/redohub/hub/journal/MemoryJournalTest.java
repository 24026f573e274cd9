package io.redohub.hub.journal;

import java.util.SplittableRandom;

class MemoryJournalTest extends JournalContract {
    private final MemoryJournal memory = new MemoryJournal();

    @Override
    Journal open() {
        return memory;
    }

    @Override
    Journal reopen() {
        memory.losePower(new SplittableRandom(1));
        return memory;
    }
}
