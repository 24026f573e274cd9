package io.redohub.proto.oracle;

import io.redohub.proto.model.BigEndian;

/** Oracle's ten-byte ROWID: data object, block address and slot. */
public final class RowIds {
    public static final int LENGTH = 10;

    private static final String BASE_64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    private RowIds() {}

    /** As Oracle prints it, and takes it in a WHERE clause. */
    public static String text(byte[] rowId) {
        int block = BigEndian.getInt(rowId, 4);
        return base64(Integer.toUnsignedLong(BigEndian.getInt(rowId, 0)), 6)
                + base64(block >>> 22, 3)
                + base64(block & 0x3f_ffff, 6)
                + base64(BigEndian.getUnsignedShort(rowId, 8), 3);
    }

    private static String base64(long value, int digits) {
        char[] text = new char[digits];
        for (int i = 0; i < digits; i++) {
            text[i] = BASE_64.charAt((int) (value >>> (6 * (digits - 1 - i))) & 63);
        }
        return new String(text);
    }
}
