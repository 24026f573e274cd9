package io.redohub.simulator.redo;

import io.redohub.simulator.log.Bytes;

/** Where an undo record lies (UBA): its block, that block's reuse count, and its number in the block, from 1. */
public record UndoAddress(int block, int sequence, int number) {
    void write(Bytes out, int offset) {
        out.u32(offset, block).u16(offset + 4, sequence).u8(offset + 6, number);
    }
}
