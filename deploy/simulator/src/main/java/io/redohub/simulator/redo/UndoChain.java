package io.redohub.simulator.redo;

import java.util.SplittableRandom;

/** Places one transaction's undo records in undo blocks. */
final class UndoChain {
    static final int BLOCK_CAPACITY = 8100;

    private static final int LAST_NUMBER = 255;

    private final Xid xid;
    private final UndoTablespace tablespace;
    private UndoAddress next;
    private int spaceLeft;
    private int previous;

    UndoChain(Xid xid, UndoTablespace tablespace, SplittableRandom random) {
        this.xid = xid;
        this.tablespace = tablespace;
        // A transaction starts in a block that earlier ones have partly filled.
        UndoAddress block = tablespace.takeBlock();
        int earlierRecords = random.nextInt(60);
        next = new UndoAddress(block.block(), block.sequence(), 1 + earlierRecords);
        spaceLeft = BLOCK_CAPACITY - 120 * earlierRecords;
    }

    boolean hasRoomFor(int size) {
        return size <= spaceLeft && next.number() <= LAST_NUMBER;
    }

    void extend() {
        next = tablespace.takeBlock();
        spaceLeft = BLOCK_CAPACITY;
        previous = 0;
    }

    Undo add(BlockChange change, int size, int flags) {
        Undo undo = new Undo(xid, change, next, previous, spaceLeft, flags);
        previous = next.number();
        next = new UndoAddress(next.block(), next.sequence(), next.number() + 1);
        spaceLeft = Math.max(0, spaceLeft - size - 2);
        return undo;
    }

    void noteApplied(Undo undo) {
        previous = undo.address().block() == next.block() ? undo.previous() : 0;
    }

    UndoAddress last() {
        return new UndoAddress(next.block(), next.sequence(), next.number() - 1);
    }
}
