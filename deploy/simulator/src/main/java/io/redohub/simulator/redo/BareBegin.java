package io.redohub.simulator.redo;

import io.redohub.simulator.log.Fields;
import io.redohub.simulator.log.Opcode;
import io.redohub.simulator.log.RedoRecord;

/** The undo of a transaction that begins without changing anything. */
record BareBegin() implements BlockChange {
    @Override
    public SegmentId segment() {
        return new SegmentId(0, 0, 0);
    }

    @Override
    public Opcode undoOpcode() {
        return new Opcode(5, 7);
    }

    @Override
    public void writeUndo(Fields out) {}

    @Override
    public void writeRedo(RedoRecord record, Xid xid, UndoAddress undo) {}

    @Override
    public void writeRollback(RedoRecord record) {}
}
