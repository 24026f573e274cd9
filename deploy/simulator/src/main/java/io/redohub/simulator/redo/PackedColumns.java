package io.redohub.simulator.redo;

import io.redohub.simulator.log.Bytes;
import java.util.List;

/** Columns as a block stores them: each is its length and then its bytes. */
public final class PackedColumns {
    /** Flags, lock and column count. */
    public static final int ROW_HEADER = 3;

    private static final int LONGEST_SHORT_VALUE = 250;
    private static final int LONG_VALUE = 0xfe;
    private static final int NULL = 0xff;

    private PackedColumns() {}

    public static int length(int valueLength) {
        return valueLength + (valueLength > LONGEST_SHORT_VALUE ? 3 : 1);
    }

    public static int length(List<byte[]> columns) {
        int total = 0;
        for (int column = 0; column < columns.size(); column++) {
            total += length(columns.get(column).length);
        }
        return total;
    }

    /** Returns the offset after the last column. */
    static int write(Bytes out, int offset, List<byte[]> columns) {
        for (byte[] column : columns) {
            if (column.length > LONGEST_SHORT_VALUE) {
                out.u8(offset, LONG_VALUE).u16(offset + 1, column.length);
            } else {
                out.u8(offset, column.length == 0 ? NULL : column.length);
            }
            offset += length(column.length);
            out.put(offset - column.length, column);
        }
        return offset;
    }

    /** Writes a row of one piece with its header, and returns the offset after it. */
    static int writeRow(Bytes out, int offset, List<byte[]> columns) {
        out.u8(offset, PieceFlags.WHOLE_ROW).u8(offset + 1, 1).u8(offset + 2, columns.size());
        return write(out, offset + ROW_HEADER, columns);
    }
}
