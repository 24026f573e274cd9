package io.redohub.agent.batch;

/** What a site does with a source value that its column's type cannot hold. */
public enum InexactPolicy {
    STOP,
    /** Stores the nearest value, or NULL if none is near, and logs table, key and column. */
    NEAREST
}
