package io.redohub.proto.oracle;

import io.redohub.proto.model.ByteSink;

/** Converts one column's stored values. An instance may keep scratch space, and so belongs to one thread. */
public interface ValueDecoder {
    /**
     * Writes one cell for a value that is not NULL.
     *
     * @throws BadValueException if the bytes cannot be a value of this column
     */
    void decode(byte[] stored, int offset, int length, ByteSink out);
}
