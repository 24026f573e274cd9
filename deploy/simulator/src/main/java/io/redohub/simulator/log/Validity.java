package io.redohub.simulator.log;

/** What a record's VLD byte tells a reader to do with it. */
public enum Validity {
    /** Well formed, but withdrawn by Oracle: its changes never happened. */
    INVALIDATED(0x00),
    CHANGES(0x01),
    BLOCKS_WRITTEN(0x02),
    /** Several changes of one transaction, with their undo at the end. */
    IN_MEMORY_UNDO(0x09);

    private final int bits;

    Validity(int bits) {
        this.bits = bits;
    }

    int bits() {
        return bits;
    }
}
