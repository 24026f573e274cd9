package io.redohub.simulator.log;

/** Where finished logs go, in order. */
@FunctionalInterface
public interface LogSink {
    void archive(ArchivedLog log);
}
