package io.redohub.simulator.redo;

import io.redohub.simulator.log.Bytes;

/** Where a row piece lies. */
public record RowAddress(int block, int slot) {
    private static final String DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    /** The 18 characters of a ROWID. */
    public String rowId(int dataObjectId) {
        StringBuilder text = new StringBuilder(18);
        appendDigits(text, Integer.toUnsignedLong(dataObjectId), 6);
        appendDigits(text, block >>> 22, 3);
        appendDigits(text, block & 0x3f_ffff, 6);
        appendDigits(text, slot, 3);
        return text.toString();
    }

    void write(Bytes out, int offset) {
        out.u32(offset, block).u16(offset + 4, slot);
    }

    private static void appendDigits(StringBuilder text, long value, int count) {
        for (int digit = count - 1; digit >= 0; digit--) {
            text.append(DIGITS.charAt((int) (value >>> (6 * digit)) & 63));
        }
    }
}
