package io.redohub.simulator.redo;

import io.redohub.simulator.log.Fields;
import io.redohub.simulator.log.Opcode;
import io.redohub.simulator.log.RedoRecord;
import java.util.List;

/** The insertion or deletion of an entry in an index leaf. It is part of the transaction, and no row change. */
public record IndexChange(SegmentId segment, int leaf, boolean insertion, List<byte[]> key) implements BlockChange {
    private static final Opcode UNDO = new Opcode(10, 22);
    private static final Opcode INSERT = new Opcode(10, 2);
    private static final Opcode PURGE = new Opcode(10, 3);
    private static final Opcode DELETE = new Opcode(10, 4);
    private static final Opcode RESTORE = new Opcode(10, 5);
    private static final int ROW_ADDRESS_LENGTH = 6;

    @Override
    public Opcode undoOpcode() {
        return UNDO;
    }

    @Override
    public void writeUndo(Fields out) {
        TransactionEntry.writeUndo(out, leaf);
        out.addZeros(20)
                .u8(0, inverse().code())
                .u8(1, 2)
                .u32(4, segment.headerBlock())
                .u32(8, leaf);
        writeKey(out);
    }

    @Override
    public void writeRedo(RedoRecord record, Xid xid, UndoAddress undo) {
        TransactionEntry.writeForward(record.fields(), leaf, xid, undo);
        addVector(record, insertion ? INSERT : DELETE);
    }

    @Override
    public void writeRollback(RedoRecord record) {
        TransactionEntry.writeUndo(record.fields(), leaf);
        addVector(record, inverse());
    }

    private Opcode inverse() {
        return insertion ? PURGE : RESTORE;
    }

    private void addVector(RedoRecord record, Opcode opcode) {
        record.fields().add(6).u8(0, 2).u8(1, 0);
        if (opcode.equals(INSERT)) {
            writeKey(record.fields());
            record.fields().add(ROW_ADDRESS_LENGTH);
        }
        record.addBlockChange(opcode, RedoRecord.DATA_BLOCK_CLASS, leaf, segment.dataObjectId());
    }

    private void writeKey(Fields out) {
        PackedColumns.write(out.add(PackedColumns.length(key)), 0, key);
    }
}
