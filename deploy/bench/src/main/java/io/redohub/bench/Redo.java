package io.redohub.bench;

import java.nio.file.Path;

/**
 * Archived logs that are ready to be read.
 *
 * @param startScn the dictionary's SCN, at which the tables hold their first rows
 * @param endScn the position of whoever has read all the logs
 * @param changes the row changes committed between the two
 */
record Redo(Path logs, Path dictionary, long startScn, long endScn, long bytes, long changes) {
    double megabytes() {
        return bytes / 1e6;
    }
}
