package io.redohub.simulator.redo;

import io.redohub.simulator.log.Fields;

/** An operation of layer 11 on a table block. It is written the same way as redo and as undo. */
public interface RowOperation {
    int code();

    int block();

    /** Writes the operation's own field (KDO), then its column fields. */
    void write(Fields out, RowHeader header);
}
