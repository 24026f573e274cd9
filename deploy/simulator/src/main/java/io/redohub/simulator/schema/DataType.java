package io.redohub.simulator.schema;

/** The column types that can be simulated. */
public enum DataType {
    NUMBER,
    VARCHAR2,
    CHAR,
    NVARCHAR2,
    NCHAR,
    DATE,
    TIMESTAMP,
    RAW,
    CLOB,
    BLOB;

    public boolean isCharacter() {
        return this == VARCHAR2 || this == CHAR || isNational();
    }

    public boolean isNational() {
        return this == NVARCHAR2 || this == NCHAR;
    }

    public boolean isLob() {
        return this == CLOB || this == BLOB;
    }
}
