package io.redohub.simulator.schema;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A LOB as its row holds it: a locator, an inode and, for a small one, the data. All of it is big-endian. */
final class LobEncoding {
    private static final int LARGEST_INLINE = 3964;
    private static final int LOCATOR = 20;
    private static final int BASIC_FILE_HEADER = 36;
    private static final int SECURE_FILE_HEADER = 28;
    private static final int FIRST_PAGE = 0x0280_0100;

    private LobEncoding() {}

    static byte[] inline(Column column, byte[] data, int bytesPerCharacter) {
        if (data.length > LARGEST_INLINE) {
            throw new IllegalArgumentException(
                    column.name() + " holds at most " + LARGEST_INLINE + " bytes in its row");
        }
        // The id follows from the data, so that a value is the same bytes each time that it is logged.
        int id = Arrays.hashCode(data);
        if (column.lobStorage() == LobStorage.BASIC_FILE) {
            return locator(column, new byte[BASIC_FILE_HEADER + data.length], bytesPerCharacter, id)
                    .put(22, (byte) 0x09)
                    .putShort(28, (short) data.length)
                    .put(35, (byte) 1)
                    .put(BASIC_FILE_HEADER, data)
                    .array();
        }
        return secureFile(column, 0x48, 0, data.length, data, bytesPerCharacter, id);
    }

    static byte[] outOfLine(Column column) {
        if (column.lobStorage() == LobStorage.BASIC_FILE) {
            return locator(column, new byte[BASIC_FILE_HEADER + Integer.BYTES], 1, 1)
                    .put(22, (byte) 0x05)
                    .putShort(28, (short) 6000)
                    .putInt(BASIC_FILE_HEADER, FIRST_PAGE)
                    .array();
        }
        byte[] oneExtent = ByteBuffer.allocate(7)
                .put(1, (byte) 1)
                .putInt(2, FIRST_PAGE)
                .put(6, (byte) 1)
                .array();
        return secureFile(column, 0x40, 0x20, 6000, oneExtent, 1, 1);
    }

    private static byte[] secureFile(
            Column column, int flags, int mapKind, int length, byte[] rest, int bytesPerCharacter, int id) {
        int lengthWidth = length > 0xff ? 2 : 1;
        int total = SECURE_FILE_HEADER + lengthWidth + 1 + rest.length;
        byte[] stored = new byte[total];
        ByteBuffer value = locator(column, stored, bytesPerCharacter, id)
                .put(22, (byte) flags)
                .put(23, (byte) 0x90)
                .putShort(24, (short) (total - 26))
                .put(26, (byte) (mapKind | (lengthWidth - 1)))
                .position(SECURE_FILE_HEADER);
        if (lengthWidth == 2) {
            value.put((byte) (length >> 8));
        }
        byte version = 1;
        value.put((byte) length).put(version).put(rest);
        return stored;
    }

    private static ByteBuffer locator(Column column, byte[] stored, int bytesPerCharacter, int id) {
        return ByteBuffer.wrap(stored)
                .putShort(0, (short) (column.lobStorage() == LobStorage.BASIC_FILE ? 0x54 : 0x70))
                .putShort(2, (short) 1)
                .put(4, (byte) (column.type() == DataType.BLOB ? 1 : 2))
                .put(5, (byte) 0x0c)
                .putShort(8, (short) bytesPerCharacter)
                .putInt(10, 1)
                .putInt(16, id)
                .putShort(LOCATOR, (short) (stored.length - LOCATOR));
    }
}
