package io.redohub.e2e.simulation;

import io.redohub.simulator.log.ArchivedLog;
import io.redohub.simulator.log.LogSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The hub's redo folder, and whoever copies the source's logs into it. */
final class LogArchive implements LogSink {
    private final Environment env;
    private final Path folder;
    private final Queue<Consumer<ArchivedLog>> mishaps = new ArrayDeque<>();
    private final NavigableMap<Integer, Set<Path>> filesBySequence = new TreeMap<>();

    /** The next SCNs of the logs that have arrived whole after a gap. */
    private final Map<Integer, Long> beyondGap = new HashMap<>();

    private int firstMissing = 1;
    private long readableThrough;

    LogArchive(Environment env) {
        this.env = env;
        folder = env.folder().resolve("redo");
        try {
            Files.createDirectories(folder);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    Path folder() {
        return folder;
    }

    /** The position that the logs which have arrived whole and without a gap let a hub reach. */
    long readableThrough() {
        return readableThrough;
    }

    /** Hands a coming log to {@code mishap}, which must see that it is delivered in the end. */
    void divertNext(Consumer<ArchivedLog> mishap) {
        mishaps.add(mishap);
    }

    @Override
    public void archive(ArchivedLog log) {
        if (mishaps.isEmpty()) {
            deliver(log, log.fileName());
        } else {
            mishaps.remove().accept(log);
        }
    }

    /** Writes a whole copy. */
    void deliver(ArchivedLog log, String name) {
        write(log, name, log.bytes());
        if (log.sequence() > firstMissing) {
            env.trace().record(Incident.LOG_OUT_OF_ORDER, name);
        }
        beyondGap.put(log.sequence(), log.nextScn());
        while (beyondGap.containsKey(firstMissing)) {
            readableThrough = beyondGap.remove(firstMissing++) - 1;
        }
    }

    /** Writes any bytes as a copy of a log. */
    void write(ArchivedLog log, String name, byte[] bytes) {
        Path file = folder.resolve(name);
        try {
            Files.createDirectories(file.getParent());
            Files.write(file, bytes);
            // The hub goes by files' times, so they must follow from the seed too.
            Files.setLastModifiedTime(
                    file, FileTime.from(Instant.EPOCH.plusNanos(env.scheduler().now())));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        filesBySequence
                .computeIfAbsent(log.sequence(), sequence -> new TreeSet<>())
                .add(file);
    }

    void deleteBefore(long sequence) {
        while (!filesBySequence.isEmpty() && filesBySequence.firstKey() < sequence) {
            for (Path file : filesBySequence.pollFirstEntry().getValue()) {
                try {
                    Files.delete(file);
                } catch (IOException error) {
                    throw new UncheckedIOException(error);
                }
                env.trace().record(Incident.LOG_DELETED, folder.relativize(file));
            }
        }
    }
}
