package io.redohub.agent.batch;

import io.redohub.proto.model.ByteSink;
import io.redohub.proto.model.Image;
import io.redohub.proto.model.Inexact;
import io.redohub.proto.model.Table;
import java.util.Arrays;
import java.util.BitSet;

/** A row image taken apart, so that any column can be reached. One instance serves row after row. */
public final class Cells {
    private static final int ABSENT = -2;
    private static final int NULL = -1;

    private final Image image = new Image();
    private final int[] offsets;
    private final int[] lengths;
    private final BitSet inexact = new BitSet();

    public Cells(Table table) {
        offsets = new int[table.columns().size()];
        lengths = new int[offsets.length];
    }

    Cells read(byte[] bytes, int offset, int length) {
        image.wrap(bytes, offset, length);
        inexact.clear();
        for (int column = 0; column < offsets.length; column++) {
            Image.Cell cell = image.next();
            offsets[column] = image.offset();
            lengths[column] = cell == Image.Cell.ABSENT ? ABSENT : cell == Image.Cell.NULL ? NULL : image.length();
            if (cell == Image.Cell.INEXACT) {
                inexact.set(column);
            }
        }
        return this;
    }

    public int count() {
        return offsets.length;
    }

    /** Whether the image says what the column holds, be it NULL. */
    public boolean gives(int column) {
        return lengths[column] != ABSENT;
    }

    /** Whether the column is given and not NULL. */
    public boolean hasValue(int column) {
        return lengths[column] >= 0;
    }

    /** The array that holds every value. */
    public byte[] bytes() {
        return image.bytes();
    }

    public int offset(int column) {
        return offsets[column];
    }

    public int length(int column) {
        return lengths[column];
    }

    /** Whether both images say the same of the column. */
    public boolean agrees(Cells other, int column) {
        int length = lengths[column];
        int from = offsets[column];
        int otherFrom = other.offsets[column];
        return length == other.lengths[column]
                && (length < 0
                        || Arrays.equals(bytes(), from, from + length, other.bytes(), otherFrom, otherFrom + length));
    }

    /** Writes the column as a cell of another image. */
    public void copy(int column, ByteSink out) {
        if (hasValue(column)) {
            Image.putValue(out, bytes(), offsets[column], lengths[column]);
        } else if (gives(column)) {
            Image.putNull(out);
        } else {
            Image.putAbsent(out);
        }
    }

    /** The columns whose bytes are an {@link Inexact}. No batch holds any. */
    BitSet inexactColumns() {
        return inexact;
    }

    Inexact inexact(int column) {
        return Inexact.decode(bytes(), offsets[column], lengths[column]);
    }
}
