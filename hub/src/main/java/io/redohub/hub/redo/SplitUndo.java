package io.redohub.hub.redo;

import io.redohub.hub.redo.log.RedoBytes;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * An undo too large for one undo block. It arrives back to front, each part with two header fields of its own: the tail,
 * any middles, and last the head, together with the row vector.
 */
final class SplitUndo {
    static final int HEAD = 0x0001;
    static final int TAIL = 0x0002;
    static final int MIDDLE = 0x0100;

    /** The part's last field and the next part's first are two halves of one field. */
    private static final int LAST_FIELD_SPLIT = 0x0004;

    private static final int HEADER_FIELDS = 2;

    /** Far above any row piece, which has to fit a block of 32 KB. */
    private static final int MOST_BYTES = 1 << 20;

    /** The fields after the headers, in their true order. */
    private final Deque<byte[]> later = new ArrayDeque<>();

    private int size;

    /** Takes a tail or a middle. */
    void add(Fields part, int flags) {
        prepend(part, flags, HEADER_FIELDS);
    }

    /** Takes the head, and returns the whole undo. */
    Fields join(Fields head, int flags) {
        prepend(head, flags, 0);
        RedoBytes bytes = new RedoBytes(new byte[size], head.bytes().isBigEndian());
        Fields whole = new Fields();
        whole.clear(bytes, later.size());
        int at = 0;
        for (byte[] field : later) {
            System.arraycopy(field, 0, bytes.array(), at, field.length);
            whole.add(at, field.length);
            at += field.length;
        }
        return whole;
    }

    private void prepend(Fields part, int flags, int firstField) {
        for (int field = part.count() - 1; field >= firstField; field--) {
            int length = part.length(field);
            boolean split = field == part.count() - 1 && (flags & LAST_FIELD_SPLIT) != 0 && !later.isEmpty();
            byte[] rest = split ? later.removeFirst() : new byte[0];
            byte[] value = new byte[length + rest.length];
            System.arraycopy(part.bytes().array(), part.offset(field, length), value, 0, length);
            System.arraycopy(rest, 0, value, length, rest.length);
            later.addFirst(value);
            size += length;
        }
        if (size + later.size() > MOST_BYTES) {
            later.clear();
            size = 0;
            throw UndecodableException.malformed("an undo is split over more blocks than a row can fill");
        }
    }
}
