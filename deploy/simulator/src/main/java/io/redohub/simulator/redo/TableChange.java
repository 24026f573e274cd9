package io.redohub.simulator.redo;

import io.redohub.simulator.log.Fields;
import io.redohub.simulator.log.Opcode;
import io.redohub.simulator.log.RedoRecord;
import org.jspecify.annotations.Nullable;

/** A change to a table block. */
public record TableChange(
        SegmentId segment,
        RowOperation redo,
        RowOperation undo,
        @Nullable Supplement supplement) implements BlockChange {
    private static final int LAYER = 11;
    private static final Opcode UNDO = new Opcode(LAYER, 1);

    @Override
    public Opcode undoOpcode() {
        return UNDO;
    }

    @Override
    public void writeUndo(Fields out) {
        writeUndo(out, false);
    }

    @Override
    public void writeRedo(RedoRecord record, Xid xid, UndoAddress undoAddress) {
        TransactionEntry.writeForward(record.fields(), redo.block(), xid, undoAddress);
        redo.write(record.fields(), new RowHeader(segment.headerBlock(), false, false));
        if (supplement != null && changesNothing()) {
            supplement.writeHeader(record.fields());
        }
        addVector(record, redo);
    }

    @Override
    public void writeRollback(RedoRecord record) {
        if (!changesNothing()) {
            writeUndo(record.fields(), true);
            addVector(record, undo);
        }
    }

    private boolean changesNothing() {
        return redo.code() == PieceOperations.LOG_ONLY;
    }

    private void writeUndo(Fields out, boolean rollback) {
        TransactionEntry.writeUndo(out, undo.block());
        undo.write(out, new RowHeader(segment.headerBlock(), supplement != null, rollback));
        if (supplement != null) {
            supplement.write(out);
        }
    }

    private void addVector(RedoRecord record, RowOperation operation) {
        record.addBlockChange(
                new Opcode(LAYER, operation.code()),
                RedoRecord.DATA_BLOCK_CLASS,
                operation.block(),
                segment.dataObjectId());
    }
}
