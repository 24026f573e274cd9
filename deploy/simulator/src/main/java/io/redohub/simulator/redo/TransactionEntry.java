package io.redohub.simulator.redo;

import io.redohub.simulator.log.Bytes;
import io.redohub.simulator.log.Fields;

/** The first field of a block change (KTB), which keeps up the block's list of interested transactions. */
final class TransactionEntry {
    private static final int FIRST_CHANGE = 1;
    private static final int FURTHER_CHANGE = 2;
    private static final int CLEAR = 3;
    private static final int RESTORE_OTHER = 4;

    private TransactionEntry() {}

    /** Only some forms name the transaction. The addresses choose the form, so that all of them turn up. */
    static void writeForward(Fields out, int block, Xid xid, UndoAddress undo) {
        int body = bodyOffset(block);
        if (undo.number() % 3 == 1) {
            Bytes entry = start(out, FIRST_CHANGE, body, 16);
            xid.write(entry, body);
            undo.write(entry, body + 8);
        } else {
            undo.write(start(out, FURTHER_CHANGE, body, 8), body);
        }
    }

    static void writeUndo(Fields out, int block) {
        if (block % 3 == 0) {
            start(out, RESTORE_OTHER, bodyOffset(block), 24);
        } else {
            start(out, CLEAR, bodyOffset(block), 0);
        }
    }

    private static int bodyOffset(int block) {
        return block % 5 == 0 ? 4 : 8;
    }

    private static Bytes start(Fields out, int operation, int bodyOffset, int bodyLength) {
        return out.add(bodyOffset + bodyLength).u8(0, operation).u8(1, bodyOffset == 8 ? 0x0d : 0x05);
    }
}
