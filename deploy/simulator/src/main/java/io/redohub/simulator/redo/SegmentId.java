package io.redohub.simulator.redo;

/** How the redo names a table or an index. TRUNCATE changes the data object id, and nothing changes the object id. */
public record SegmentId(int objectId, int dataObjectId, int headerBlock) {}
