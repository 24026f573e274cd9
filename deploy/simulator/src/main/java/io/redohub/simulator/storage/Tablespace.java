package io.redohub.simulator.storage;

import io.redohub.simulator.redo.SegmentId;

/** Hands out object ids and extents. */
public final class Tablespace {
    static final int EXTENT_BLOCKS = 128;

    private int nextObjectId = 73_000;
    private int nextBlock = (12 << 22) + EXTENT_BLOCKS;

    public int takeObjectId() {
        return nextObjectId++;
    }

    SegmentId createSegment() {
        int objectId = takeObjectId();
        // Segments that were once moved or truncated have two different ids, so a reader must not mix them up.
        int dataObjectId = objectId % 2 == 0 ? objectId : takeObjectId();
        return new SegmentId(objectId, dataObjectId, takeExtent() + 2);
    }

    int takeExtent() {
        int first = nextBlock;
        nextBlock += EXTENT_BLOCKS;
        return first;
    }
}
