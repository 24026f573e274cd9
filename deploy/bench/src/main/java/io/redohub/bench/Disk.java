package io.redohub.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Keeps the writing of inputs out of the timings. */
final class Disk {
    private Disk() {}

    /** Writes a file out now, which the kernel would otherwise do while something is timed. It stays in the cache. */
    static void settle(Path file) {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.force(true);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
