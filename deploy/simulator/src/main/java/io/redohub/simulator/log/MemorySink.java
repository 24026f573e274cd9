package io.redohub.simulator.log;

import java.util.ArrayList;
import java.util.List;

/** Keeps every log in memory. */
public final class MemorySink implements LogSink {
    private final List<ArchivedLog> logs = new ArrayList<>();

    @Override
    public void archive(ArchivedLog log) {
        logs.add(log);
    }

    /** The logs archived so far, oldest first. */
    public List<ArchivedLog> logs() {
        return List.copyOf(logs);
    }
}
