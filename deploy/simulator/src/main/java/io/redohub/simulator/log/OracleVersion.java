package io.redohub.simulator.log;

/** The COMPATIBLE setting, which decides the layout of the redo. */
public enum OracleVersion {
    V11_2(0x0b200400),
    V12_1(0x0c100200),
    V12_2(0x0c200000),
    V19(0x13000000),
    V23(0x17060000);

    private final int compatible;

    OracleVersion(int compatible) {
        this.compatible = compatible;
    }

    public int compatible() {
        return compatible;
    }

    public boolean isAtLeast(OracleVersion other) {
        return compatible >= other.compatible;
    }
}
