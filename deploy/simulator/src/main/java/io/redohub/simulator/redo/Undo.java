package io.redohub.simulator.redo;

import io.redohub.simulator.log.Bytes;
import io.redohub.simulator.log.Fields;
import io.redohub.simulator.log.Opcode;
import io.redohub.simulator.log.RedoRecord;

/**
 * An undo record.
 *
 * @param previous the number of the transaction's previous record in the same undo block, or 0
 */
record Undo(Xid xid, BlockChange change, UndoAddress address, int previous, int spaceLeft, int flags) {
    static final int BEGINS_TRANSACTION = 0x0c08;
    static final int SPLIT_HEAD = 0x0001;
    static final int SPLIT_TAIL = 0x0002;
    static final int SPLIT_MIDDLE = 0x0100;
    static final int LAST_FIELD_CONTINUES = 0x0004;
    static final int NO_OBJECT = -1;

    private static final Opcode WRITE = new Opcode(5, 1);
    private static final Opcode APPLIED_IN_BLOCK = new Opcode(5, 6);
    private static final Opcode APPLIED_IN_HEADER = new Opcode(5, 11);
    private static final int APPLIED = 0x0010;
    private static final int TABLESPACE = 6;
    private static final int USER_ID = 107;

    /** The room that a record with this body takes in its block. */
    static int size(Fields body, boolean begins) {
        return Bytes.padded(2 * (2 + body.count())) + descriptionLength(begins) + body.paddedLength();
    }

    boolean begins() {
        return (flags & BEGINS_TRANSACTION) != 0;
    }

    /** Adds the 5.1 vector. The body is the change's undo, or a part of it if the record is split. */
    void write(RedoRecord record, Fields body) {
        Fields out = record.fields();
        Bytes position = out.add(20)
                .u16(0, size(body, begins()))
                .u16(2, spaceLeft)
                .u16(4, begins() ? 0x12 : 0x22)
                .u16(16, address.sequence())
                .u8(18, address.number());
        xid.write(position, 8);
        Bytes description = describe(out.addZeros(descriptionLength(begins())), flags);
        if (begins()) {
            description.u32(72, USER_ID);
        }
        for (int field = 0; field < body.count(); field++) {
            out.addPart(body, field, 0, body.length(field));
        }
        record.addBlockChange(WRITE, xid.undoBlockClass(), address.block(), NO_OBJECT);
    }

    /** Adds the vector that marks this record as applied. It names the slot, but not the whole transaction id. */
    void writeApplied(RedoRecord record) {
        describe(record.fields().addZeros(28), flags | APPLIED);
        record.fields().add(8);
        if (previous == 0) {
            record.addBlockChange(APPLIED_IN_HEADER, xid.undoHeaderClass(), UndoTablespace.headerBlock(xid), NO_OBJECT);
        } else {
            record.addBlockChange(APPLIED_IN_BLOCK, xid.undoBlockClass(), address.block(), NO_OBJECT);
        }
    }

    private Bytes describe(Bytes out, int shownFlags) {
        return out.u32(0, change.segment().objectId())
                .u32(4, change.segment().dataObjectId())
                .u32(8, TABLESPACE)
                .u8(16, change.undoOpcode().layer())
                .u8(17, change.undoOpcode().code())
                .u8(18, xid.slot())
                .u8(19, previous)
                .u16(20, shownFlags)
                .u16(22, begins() ? 1 : xid.sequence());
    }

    private static int descriptionLength(boolean begins) {
        return begins ? 76 : 24;
    }
}
