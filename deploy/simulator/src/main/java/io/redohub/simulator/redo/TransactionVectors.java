package io.redohub.simulator.redo;

import io.redohub.simulator.log.Bytes;
import io.redohub.simulator.log.Fields;
import io.redohub.simulator.log.Opcode;
import io.redohub.simulator.log.OracleVersion;
import io.redohub.simulator.log.RedoRecord;
import java.time.Instant;
import java.util.List;

/** The vectors that begin and end a transaction. */
final class TransactionVectors {
    static final String USER = "APP";

    private static final Opcode UPDATE_UNDO_HEADER = new Opcode(5, 2);
    private static final Opcode END = new Opcode(5, 4);
    private static final Opcode LONG_SESSION = new Opcode(5, 19);
    private static final Opcode SHORT_SESSION = new Opcode(5, 20);
    private static final Opcode OUTCOME = new Opcode(24, 4);
    private static final int HAS_LAST_UNDO = 0x02;
    private static final int ROLLED_BACK = 0x04;
    private static final int HAS_EXTENSION = 0x10;

    private TransactionVectors() {}

    /** Adds a 5.2. It is a begin only for the first undo; a later one, with sequence 0, notes a new undo block. */
    static void addUndoHeaderUpdate(RedoRecord record, Undo undo, int undoSize) {
        Xid xid = undo.xid();
        boolean pluggable = record.container().id() != 0;
        Bytes header = record.fields()
                .addZeros(32)
                .u16(0, xid.slot())
                .u32(4, undo.begins() ? xid.sequence() : 0)
                .u16(16, (undo.begins() ? 0x12 : 0x0a) | (pluggable ? 0x40 : 0))
                .u16(18, undoSize);
        undo.address().write(header, 8);
        if (pluggable && undo.begins()) {
            record.fields().add(4).u32(0, record.container().uid());
        }
        addToUndoHeader(record, UPDATE_UNDO_HEADER, xid);
    }

    /** Adds the marker that names the session, now and then in the long form of a session's first transaction. */
    static void addSession(RedoRecord record, Xid xid) {
        Fields out = record.fields();
        Bytes session = out.addZeros(8).u16(2, 4711);
        if (record.version().isAtLeast(OracleVersion.V19)) {
            session.u32(4, 20 + xid.slot());
        } else {
            session.u16(0, 20 + xid.slot());
        }
        boolean longForm = xid.sequence() % 16 == 0;
        if (longForm) {
            List.of(USER, USER, "", "oracle", "apphost", "pts/0", "31337", "simulator")
                    .forEach(out::addText);
        }
        out.addText("");
        out.addZeros(6);
        out.add(4).u32(0, record.version().compatible());
        out.addZeros(4).u32(0, 30_000);
        out.addText("");
        if (!longForm) {
            List.of("", USER).forEach(out::addText);
        }
        record.addMarker(longForm ? LONG_SESSION : SHORT_SESSION);
    }

    static void addEnd(RedoRecord record, Xid xid, boolean committed, UndoAddress lastUndo, Instant time) {
        boolean recent = record.version().isAtLeast(OracleVersion.V12_1);
        Fields out = record.fields();
        out.addZeros(20)
                .u16(0, xid.slot())
                .u32(4, xid.sequence())
                .u32(12, 9)
                .u8(16, HAS_LAST_UNDO | (recent ? HAS_EXTENSION : 0) | (committed ? 0 : ROLLED_BACK));
        lastUndo.write(out.addZeros(16), 0);
        if (recent) {
            out.addZeros(24).u32(8, (int) time.getEpochSecond());
            out.add(4).u32(0, (int) time.getEpochSecond());
        }
        addToUndoHeader(record, END, xid);
    }

    /** Adds the marker that repeats the outcome. Oracle does not always write it, so some transactions go without. */
    static void addOutcome(RedoRecord record, Xid xid, boolean committed, long startScn) {
        if (xid.sequence() % 8 == 0) {
            return;
        }
        Fields out = record.fields();
        xid.write(out.addZeros(16).u32(0, 9000).u16(12, 0xff).u16(14, 14), 4);
        out.addZeros(4).u8(0, committed ? 1 : 2);
        out.addZeros(6);
        out.addZeros(8).scn(0, startScn);
        record.addMarker(OUTCOME);
    }

    private static void addToUndoHeader(RedoRecord record, Opcode opcode, Xid xid) {
        record.addBlockChange(opcode, xid.undoHeaderClass(), UndoTablespace.headerBlock(xid), Undo.NO_OBJECT);
    }
}
