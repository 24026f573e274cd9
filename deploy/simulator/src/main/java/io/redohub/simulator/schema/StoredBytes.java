package io.redohub.simulator.schema;

import java.util.HexFormat;

/** A column value that is stored exactly as given, to hold what no Java value encodes to: month 13, broken UTF-8. */
public record StoredBytes(String hex) {
    public static StoredBytes of(int... bytes) {
        StringBuilder hex = new StringBuilder();
        for (int value : bytes) {
            hex.append(HexFormat.of().toHexDigits((byte) value));
        }
        return new StoredBytes(hex.toString());
    }

    /** What the row holds of a CLOB or BLOB whose data lies in other blocks. Those blocks are not written. */
    public static StoredBytes outOfLineLob(Column column) {
        return new StoredBytes(HexFormat.of().formatHex(LobEncoding.outOfLine(column)));
    }

    public byte[] bytes() {
        return HexFormat.of().parseHex(hex);
    }
}
