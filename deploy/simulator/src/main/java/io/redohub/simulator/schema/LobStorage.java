package io.redohub.simulator.schema;

/** Oracle's two layouts for a LOB. */
public enum LobStorage {
    SECURE_FILE,
    BASIC_FILE
}
