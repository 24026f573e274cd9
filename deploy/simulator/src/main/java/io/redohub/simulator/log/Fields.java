package io.redohub.simulator.log;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The fields of a change vector while it is being built. */
public final class Fields {
    private final Bytes data;
    private int[] starts = new int[16];
    private int[] lengths = new int[16];
    private int count;

    Fields(Bytes data) {
        this.data = data;
    }

    /** Adds a field that is junk wherever the caller leaves it unwritten. */
    public Bytes add(int length) {
        note(length);
        return data.append(length);
    }

    public void add(byte[] value) {
        add(value.length).put(0, value);
    }

    /** Adds a field whose unwritten bytes are zero, for structures full of flags that a reader may test. */
    public Bytes addZeros(int length) {
        note(length);
        return data.appendZeros(length);
    }

    public void addText(String text) {
        add(text.getBytes(StandardCharsets.UTF_8));
    }

    /** Adds the bytes {@code from} to {@code to} of one of the source's fields. */
    public void addPart(Fields source, int field, int from, int to) {
        add(to - from).copy(0, source.data, source.starts[field] + from, to - from);
    }

    /** An earlier field, for a value that depends on the later ones. */
    public Bytes field(int index) {
        return data.at(starts[index]);
    }

    public int count() {
        return count;
    }

    public int length(int field) {
        return lengths[field];
    }

    /** The length of all fields with their padding. */
    public int paddedLength() {
        return data.size();
    }

    public void clear() {
        count = 0;
        data.clear();
    }

    void scramble() {
        data.at(0).scramble(0, data.size());
    }

    void writeTo(Bytes out) {
        int tableLength = 2 + 2 * count;
        out.append(tableLength).u16(0, tableLength);
        for (int field = 0; field < count; field++) {
            out.u16(2 + 2 * field, lengths[field]);
        }
        out.appendAll(data);
    }

    private void note(int length) {
        if (length > 0xffff) {
            throw new IllegalArgumentException("A field cannot hold " + length + " bytes");
        }
        if (count == starts.length) {
            starts = Arrays.copyOf(starts, 2 * count);
            lengths = Arrays.copyOf(lengths, 2 * count);
        }
        starts[count] = data.size();
        lengths[count++] = length;
    }
}
