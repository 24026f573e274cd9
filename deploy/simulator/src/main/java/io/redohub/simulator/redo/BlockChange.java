package io.redohub.simulator.redo;

import io.redohub.simulator.log.Fields;
import io.redohub.simulator.log.Opcode;
import io.redohub.simulator.log.RedoRecord;

/** One change to one block, which can write itself as redo, as undo, and as the redo of applying that undo. */
public interface BlockChange {
    SegmentId segment();

    Opcode undoOpcode();

    /** Writes the fields that follow the two which every undo vector starts with. */
    void writeUndo(Fields out);

    void writeRedo(RedoRecord record, Xid xid, UndoAddress undo);

    void writeRollback(RedoRecord record);
}
