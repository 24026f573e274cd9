package io.redohub.simulator.schema;

/** What the undo of a row change holds besides the old values. */
public enum SupplementalLogging {
    /** Nothing, so that a reader cannot tell which pieces belong to one change. */
    NONE,
    /** The kind of statement and the row's address, but no further columns. */
    MINIMAL,
    /** The key columns as well, or all columns of a table that has no key. */
    PRIMARY_KEY,
    /** Every column that is not a LOB. */
    ALL_COLUMNS
}
