package io.redohub.simulator.redo;

import io.redohub.simulator.log.Bytes;

/** A transaction id. It is unique only within its container. */
public record Xid(int undoSegment, int slot, int sequence) {
    void write(Bytes out, int offset) {
        out.u16(offset, undoSegment).u16(offset + 2, slot).u32(offset + 4, sequence);
    }

    int undoHeaderClass() {
        return 15 + 2 * undoSegment;
    }

    int undoBlockClass() {
        return 16 + 2 * undoSegment;
    }

    /** The usual form, such as 10.12.572. */
    @Override
    public String toString() {
        return undoSegment + "." + slot + "." + Integer.toUnsignedString(sequence);
    }
}
