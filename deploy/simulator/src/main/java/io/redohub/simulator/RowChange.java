package io.redohub.simulator;

import io.redohub.simulator.schema.Row;
import org.jspecify.annotations.Nullable;

/**
 * One row change that was committed, with the whole row before and after it, whatever the redo holds of them.
 *
 * @param before null for an insert
 * @param after null for a delete
 */
public record RowChange(
        Operation operation,
        Table table,
        String rowId,
        @Nullable Row before,
        @Nullable Row after) {
    /** What happened to the row. */
    public enum Operation {
        INSERT,
        UPDATE,
        DELETE
    }
}
