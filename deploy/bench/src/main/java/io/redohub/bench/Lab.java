package io.redohub.bench;

import io.redohub.proto.runtime.DataFolder;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** What the benchmarks of one run share: its size, its progress notes, and a folder that goes when the run ends. */
final class Lab implements AutoCloseable {
    /** A folder for the files of one step. */
    record Scratch(Path path) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            DataFolder.delete(path);
        }
    }

    private static final int DELETE_ATTEMPTS = 20;

    private final double scale;
    private final int runs;
    private final PrintWriter progress;
    private final Path folder = Files.createTempDirectory("redohub-bench");
    private final Thread exitHook = new Thread(this::deleteWhileInUse, "bench-exit");
    private final Stopwatch age = new Stopwatch();

    Lab(double scale, int runs, PrintWriter progress) throws IOException {
        this.scale = scale;
        this.runs = runs;
        this.progress = progress;
        Runtime.getRuntime().addShutdownHook(exitHook);
    }

    int runs() {
        return runs;
    }

    long scaled(long fullSize) {
        return Math.max(1, Math.round(fullSize * scale));
    }

    Scratch scratch() throws IOException {
        return new Scratch(Files.createTempDirectory(folder, "step"));
    }

    void note(String text) {
        progress.printf(Locale.ROOT, "[%4.0f s] %s%n", age.seconds(), text);
        progress.flush();
    }

    /** Notes a timing, and returns it. */
    double timed(String what, double seconds) {
        note(String.format(Locale.ROOT, "  %s: %.2f s", what, seconds));
        return seconds;
    }

    /** After Ctrl-C the main thread runs on, and may add a file to a folder that is being emptied. */
    private void deleteWhileInUse() {
        for (int attempt = 1; Files.exists(folder) && attempt <= DELETE_ATTEMPTS; attempt++) {
            try {
                DataFolder.delete(folder);
            } catch (IOException | UncheckedIOException error) {
                if (attempt == DELETE_ATTEMPTS) {
                    note("Cannot delete " + folder + ": " + error);
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        DataFolder.delete(folder);
        Runtime.getRuntime().removeShutdownHook(exitHook);
    }
}
