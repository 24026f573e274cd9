package io.redohub.proto.oracle;

import io.redohub.proto.model.BigEndian;
import io.redohub.proto.model.ByteSink;
import io.redohub.proto.model.Image;
import io.redohub.proto.model.Inexact;
import io.redohub.proto.postgres.PostgresValues;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * DATE and TIMESTAMP, to a timestamp that shows the same year, month, day and time.
 *
 * <p>Seven bytes: century and year of it, each + 100 (so below 100 for BC); month; day; hour, minute and second, each
 * + 1. A TIMESTAMP with a fraction adds four bytes of nanoseconds.
 */
public final class TimestampDecoder implements ValueDecoder {
    private static final int DATE_LENGTH = 7;
    private static final int FRACTION_LENGTH = 11;

    /** How many nanoseconds the column's last digit is worth. */
    private final int step;

    /** {@code fractionDigits} is Oracle's, from 0 to 9. */
    public TimestampDecoder(int fractionDigits) {
        step = (int) Math.pow(10, 9 - fractionDigits);
    }

    @Override
    public void decode(byte[] stored, int offset, int length, ByteSink out) {
        int nanos = length == FRACTION_LENGTH ? BigEndian.getInt(stored, offset + DATE_LENGTH) : 0;
        if ((length != DATE_LENGTH && length != FRACTION_LENGTH) || nanos < 0 || nanos > 999_999_999) {
            throw BadValueException.holds("bytes that are not a DATE or TIMESTAMP");
        }
        if (nanos % step != 0) {
            throw BadValueException.holds("a time with more fraction digits than its type allows");
        }
        LocalDateTime time = read(stored, offset);
        if (time == null) {
            String hex = HexFormat.of().formatHex(stored, offset, offset + length);
            Image.putInexact(out, new Inexact(Inexact.Reason.INVALID_DATE, hex, null));
            return;
        }
        long micros = (time.toEpochSecond(ZoneOffset.UTC) - PostgresValues.EPOCH_DAY * 86_400) * 1_000_000;
        if (nanos % 1_000 == 0) {
            Image.startValue(out, 8);
            out.putLong(micros + nanos / 1_000);
            return;
        }
        // Cut rather than rounded, so that the nearest value never falls on another day.
        byte[] nearest = new byte[8];
        BigEndian.setLong(nearest, 0, micros + nanos / 1_000);
        Image.putInexact(
                out, new Inexact(Inexact.Reason.NANOSECONDS, PostgresValues.text(time.withNano(nanos)), nearest));
    }

    /** Null for what Oracle can store and PostgreSQL cannot: month 13, year 0, or a Julian 29 February 1500. */
    private static @Nullable LocalDateTime read(byte[] stored, int at) {
        int century = (stored[at] & 0xff) - 100;
        int yearOfCentury = (stored[at + 1] & 0xff) - 100;
        int year = 100 * century + yearOfCentury;
        if (year == 0 || year < -4712 || year > 9999 || Math.abs(yearOfCentury) > 99 || century * yearOfCentury < 0) {
            return null;
        }
        try {
            // Oracle has no year 0, and ISO calls 1 BC that.
            return LocalDateTime.of(
                    year < 0 ? year + 1 : year,
                    stored[at + 2],
                    stored[at + 3],
                    stored[at + 4] - 1,
                    stored[at + 5] - 1,
                    stored[at + 6] - 1);
        } catch (DateTimeException invalid) {
            return null;
        }
    }
}
