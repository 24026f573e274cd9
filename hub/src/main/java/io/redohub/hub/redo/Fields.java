package io.redohub.hub.redo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redohub.hub.redo.log.RedoBytes;

/** The fields of a change vector, counted from 0. A reusable view: each access is checked against the field's length. */
final class Fields {
    private RedoBytes bytes = new RedoBytes(new byte[0], false);
    private int[] offsets = new int[64];
    private int[] lengths = new int[64];
    private int count;

    void clear(RedoBytes source, int capacity) {
        bytes = source;
        count = 0;
        if (capacity > offsets.length) {
            offsets = new int[capacity];
            lengths = new int[capacity];
        }
    }

    /** Views {@code fieldCount} fields that start at {@code start}, with their lengths at {@code table}; returns their end. */
    long wrap(RedoBytes source, int table, int fieldCount, int start) {
        clear(source, fieldCount);
        int[] fieldOffsets = offsets;
        int[] fieldLengths = lengths;
        long next = start;
        for (int i = 0; i < fieldCount; i++) {
            int length = source.u16(table + 2 * i);
            fieldOffsets[i] = (int) next;
            fieldLengths[i] = length;
            next += padded(length);
        }
        count = fieldCount;
        return next;
    }

    static int padded(int length) {
        return (length + 3) & ~3;
    }

    void add(int offset, int length) {
        offsets[count] = offset;
        lengths[count++] = length;
    }

    RedoBytes bytes() {
        return bytes;
    }

    int count() {
        return count;
    }

    /** A field that is not there is empty. */
    int length(int field) {
        return field < count ? lengths[field] : 0;
    }

    /** Where a field starts in {@link #bytes()}, given that {@code needed} bytes of it will be read. */
    int offset(int field, int needed) {
        if (field >= count || lengths[field] < needed) {
            throw tooShort(field);
        }
        return offsets[field];
    }

    private static UndecodableException tooShort(int field) {
        return UndecodableException.malformed("field " + (field + 1) + " of a change vector is missing or short");
    }

    int u8(int field, int at) {
        return bytes.u8(offset(field, at + 1) + at);
    }

    int u16(int field, int at) {
        return bytes.u16(offset(field, at + 2) + at);
    }

    int i32(int field, int at) {
        return bytes.i32(offset(field, at + 4) + at);
    }

    long xid(int field, int at) {
        return Xid.read(bytes, offset(field, at + 8) + at);
    }

    /** A name or statement. Its character set is not known here, so this is exact only for ASCII and UTF-8. */
    String text(int field) {
        return length(field) == 0
                ? ""
                : new String(bytes.array(), offsets[field], lengths[field], UTF_8).replace("\0", "");
    }
}
