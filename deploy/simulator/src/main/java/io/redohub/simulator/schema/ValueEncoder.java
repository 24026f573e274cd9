package io.redohub.simulator.schema;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the bytes that Oracle stores for a row's values. */
public final class ValueEncoder {
    private static final byte[] NULL = {};

    private final Charset charset;
    private final Charset clobCharset;

    public ValueEncoder(CharacterSet characterSet) {
        this.charset = characterSet.charset();
        this.clobCharset = characterSet.clobCharset();
    }

    /** One array for each column, empty for NULL. */
    public List<byte[]> encode(Row row) {
        List<Column> columns = row.table().columns();
        List<byte[]> stored = new ArrayList<>(columns.size());
        for (int column = 0; column < columns.size(); column++) {
            stored.add(encode(columns.get(column), row.get(column)));
        }
        return stored;
    }

    private byte[] encode(Column column, @Nullable Object value) {
        if (value == null) {
            return NULL;
        }
        if (value instanceof StoredBytes given) {
            return given.bytes();
        }
        return switch (column.type()) {
            case NUMBER -> NumberEncoding.encode((BigDecimal) value);
            case VARCHAR2, CHAR -> ((String) value).getBytes(charset);
            case NVARCHAR2, NCHAR -> ((String) value).getBytes(StandardCharsets.UTF_16BE);
            case DATE, TIMESTAMP -> time((LocalDateTime) value);
            case RAW -> (byte[]) value;
            case CLOB -> LobEncoding.inline(column, ((String) value).getBytes(clobCharset), clobCharacterWidth());
            case BLOB -> LobEncoding.inline(column, (byte[]) value, 1);
        };
    }

    private int clobCharacterWidth() {
        return clobCharset.equals(StandardCharsets.UTF_16BE) ? 2 : 1;
    }

    private static byte[] time(LocalDateTime time) {
        // Java has a year 0 and Oracle has none: it is 1 BC, stored as -1.
        int year = time.getYear() > 0 ? time.getYear() : time.getYear() - 1;
        ByteBuffer stored = ByteBuffer.allocate(time.getNano() == 0 ? 7 : 11)
                .put((byte) (100 + year / 100))
                .put((byte) (100 + year % 100))
                .put((byte) time.getMonthValue())
                .put((byte) time.getDayOfMonth())
                .put((byte) (time.getHour() + 1))
                .put((byte) (time.getMinute() + 1))
                .put((byte) (time.getSecond() + 1));
        return (stored.hasRemaining() ? stored.putInt(time.getNano()) : stored).array();
    }
}
