package io.redohub.hub.redo.log;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** An array of redo, with numbers in its file's byte order. */
public final class RedoBytes {
    private static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    /** Stands for an SCN that is not set, such as the next SCN of a log that is still being written. */
    static final long NO_SCN = Long.MAX_VALUE;

    private final byte[] array;
    private final boolean bigEndian;

    public RedoBytes(byte[] array, boolean bigEndian) {
        this.array = array;
        this.bigEndian = bigEndian;
    }

    public byte[] array() {
        return array;
    }

    public boolean isBigEndian() {
        return bigEndian;
    }

    public int u8(int at) {
        return array[at] & 0xff;
    }

    public int u16(int at) {
        short value = (short) SHORT.get(array, at);
        return (bigEndian ? Short.reverseBytes(value) : value) & 0xffff;
    }

    /** Four bytes as they are, for ids that are only ever compared. */
    public int i32(int at) {
        int value = (int) INT.get(array, at);
        return bigEndian ? Integer.reverseBytes(value) : value;
    }

    public long u32(int at) {
        return Integer.toUnsignedLong(i32(at));
    }

    /** The SCN in a record header: a 16-bit wrap, then a 32-bit base. */
    public long recordScn(int record) {
        return (long) u16(record + 6) << 32 | u32(record + 8);
    }

    /** An 8-byte SCN. From 12.2 on, a flag in the second word says that the third one is in use too. */
    long scn(int at) {
        long base = u32(at);
        long first = u16(at + 4);
        if (base == 0xffff_ffffL && first == 0xffff) {
            return NO_SCN;
        }
        return (first & 0x8000) == 0 ? first << 32 | base : (first & 0x7fff) << 48 | (long) u16(at + 6) << 32 | base;
    }
}
