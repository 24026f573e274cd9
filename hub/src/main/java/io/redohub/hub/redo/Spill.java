package io.redohub.hub.redo;

import java.nio.file.Path;

/**
 * Where transactions go when together they outgrow their share of the heap.
 *
 * @param folder belongs to one reader
 */
public record Spill(Path folder, long memoryBudget) {
    public static final long DEFAULT_BUDGET = 64 << 20;
}
