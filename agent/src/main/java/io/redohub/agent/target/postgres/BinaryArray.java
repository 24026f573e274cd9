package io.redohub.agent.target.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redohub.agent.batch.Cells;
import io.redohub.proto.model.BigEndian;
import io.redohub.proto.model.ByteSink;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import java.util.stream.Collectors;
import org.postgresql.core.Oid;
import org.postgresql.util.PGBinaryObject;
import org.postgresql.util.PGobject;

/** An array parameter in PostgreSQL's binary format, which the stream's values are in already. */
@SuppressWarnings("serial") // The driver's base class is serializable; this is never serialized.
final class BinaryArray extends PGobject implements PGBinaryObject {
    /** The types that arrays are made of, named as PostgreSQL names them. */
    enum Element {
        INT2(Oid.INT2, Oid.INT2_ARRAY),
        INT4(Oid.INT4, Oid.INT4_ARRAY),
        INT8(Oid.INT8, Oid.INT8_ARRAY),
        NUMERIC(Oid.NUMERIC, Oid.NUMERIC_ARRAY),
        TEXT(Oid.TEXT, Oid.TEXT_ARRAY),
        TIMESTAMP(Oid.TIMESTAMP, Oid.TIMESTAMP_ARRAY),
        BYTEA(Oid.BYTEA, Oid.BYTEA_ARRAY);

        private final int oid;
        private final int arrayOid;

        Element(int oid, int arrayOid) {
            this.oid = oid;
            this.arrayOid = arrayOid;
        }

        /** A type, in SQL, that holds any value of this one or its kin. */
        String widest() {
            return this == INT2 || this == INT4 || this == INT8 ? "numeric" : name().toLowerCase(Locale.ROOT);
        }
    }

    /** The types that the driver must agree to send as binary. */
    static final String TYPE_OIDS = Arrays.stream(Element.values())
            .map(element -> Integer.toString(element.arrayOid))
            .collect(Collectors.joining(","));

    private static final int HAS_NULL_AT = 4;
    private static final int COUNT_AT = 12;

    private final ByteSink bytes = new ByteSink(64);
    private int count;

    BinaryArray(Element element) {
        setType("_" + element.name().toLowerCase(Locale.ROOT));
        // Dimensions, whether any element is NULL, element type, element count, first subscript.
        bytes.putInt(1);
        bytes.putInt(0);
        bytes.putInt(element.oid);
        bytes.putInt(0);
        bytes.putInt(1);
    }

    static BinaryArray of(Collection<Long> numbers) {
        BinaryArray array = new BinaryArray(Element.INT8);
        numbers.forEach(array::add);
        return array;
    }

    /** Writes a value as both arrays and COPY take it: a length, or -1 for NULL, and then its bytes. */
    static void putField(Cells cells, int column, ByteSink out) {
        if (cells.hasValue(column)) {
            out.putInt(cells.length(column));
            out.put(cells.bytes(), cells.offset(column), cells.length(column));
        } else {
            out.putInt(-1);
        }
    }

    /** Adds NULL if the image does not give the column. */
    void add(Cells cells, int column) {
        count++;
        putField(cells, column, bytes);
        if (!cells.hasValue(column)) {
            BigEndian.setInt(bytes.array(), HAS_NULL_AT, 1);
        }
    }

    void add(byte[] value) {
        count++;
        bytes.putInt(value.length);
        bytes.put(value);
    }

    void add(long value) {
        count++;
        bytes.putInt(Long.BYTES);
        bytes.putLong(value);
    }

    void add(String value) {
        add(value.getBytes(UTF_8));
    }

    @Override
    public int lengthInBytes() {
        return bytes.size();
    }

    @Override
    public void toBytes(byte[] destination, int offset) {
        System.arraycopy(bytes.array(), 0, destination, offset, bytes.size());
        BigEndian.setInt(destination, offset + COUNT_AT, count);
    }

    @Override
    public void setByteValue(byte[] value, int offset) {
        throw new UnsupportedOperationException("Arrays are only sent");
    }
}
