package io.redohub.simulator;

import io.redohub.simulator.schema.Row;
import io.redohub.simulator.storage.RowLayout;
import org.jspecify.annotations.Nullable;

/** One change to a row's state, with what it takes to reverse it. A null side is a row that does not exist. */
record Edit(
        TableRow row,
        @Nullable Row before,
        RowLayout layoutBefore,
        @Nullable Row after,
        RowLayout layoutAfter) {
    Table table() {
        return row.table();
    }

    Edit reversed() {
        return new Edit(row, after, layoutAfter, before, layoutBefore);
    }

    RowChange toChange() {
        RowChange.Operation operation = RowChange.Operation.UPDATE;
        if (before == null) {
            operation = RowChange.Operation.INSERT;
        } else if (after == null) {
            operation = RowChange.Operation.DELETE;
        }
        return new RowChange(operation, table(), row.rowId(), before, after);
    }
}
