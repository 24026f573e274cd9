package io.redohub.proto.oracle;

import io.redohub.proto.model.BigEndian;
import io.redohub.proto.model.ByteSink;
import io.redohub.proto.model.Image;
import io.redohub.proto.model.Inexact;
import io.redohub.proto.postgres.PostgresValues;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.HexFormat;

/**
 * DATE and TIMESTAMP, to a timestamp that shows the same year, month, day and time.
 *
 * <p>Seven bytes: century and year of it, each + 100 (so below 100 for BC); month; day; hour, minute and second, each
 * + 1. A TIMESTAMP with a fraction adds four bytes of nanoseconds.
 */
public final class TimestampDecoder implements ValueDecoder {
    private static final int DATE_LENGTH = 7;
    private static final int FRACTION_LENGTH = 11;
    private static final long NO_DAY = Long.MIN_VALUE;

    /** How many nanoseconds the column's last digit is worth. */
    private final int step;

    /** A column's dates tend to repeat, and the calendar is slow. Four zero bytes are no date. */
    private int latestDate;

    private long latestDay = NO_DAY;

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
        long day = epochDay(stored, offset);
        int hour = stored[offset + 4] - 1;
        int minute = stored[offset + 5] - 1;
        int second = stored[offset + 6] - 1;
        if (day == NO_DAY || (hour | minute | second) < 0 || hour > 23 || minute > 59 || second > 59) {
            String hex = HexFormat.of().formatHex(stored, offset, offset + length);
            Image.putInexact(out, new Inexact(Inexact.Reason.INVALID_DATE, hex, null));
            return;
        }
        long micros = ((((day - PostgresValues.EPOCH_DAY) * 24 + hour) * 60 + minute) * 60 + second) * 1_000_000;
        if (nanos % 1_000 == 0) {
            Image.startValue(out, 8);
            out.putLong(micros + nanos / 1_000);
            return;
        }
        // Cut rather than rounded, so that the nearest value never falls on another day.
        byte[] nearest = new byte[8];
        BigEndian.setLong(nearest, 0, micros + nanos / 1_000);
        String exact = PostgresValues.text(PostgresValues.timestamp(nearest, 0).withNano(nanos));
        Image.putInexact(out, new Inexact(Inexact.Reason.NANOSECONDS, exact, nearest));
    }

    private long epochDay(byte[] stored, int at) {
        int date = BigEndian.getInt(stored, at);
        if (date != latestDate) {
            latestDate = date;
            latestDay = calendarDay(stored, at);
        }
        return latestDay;
    }

    /** {@link #NO_DAY} for what Oracle can store and PostgreSQL cannot: month 13, year 0, a Julian 29 February 1500. */
    private static long calendarDay(byte[] stored, int at) {
        int century = (stored[at] & 0xff) - 100;
        int yearOfCentury = (stored[at + 1] & 0xff) - 100;
        int year = 100 * century + yearOfCentury;
        if (year == 0 || year < -4712 || year > 9999 || Math.abs(yearOfCentury) > 99 || century * yearOfCentury < 0) {
            return NO_DAY;
        }
        try {
            // Oracle has no year 0, and ISO calls 1 BC that.
            return LocalDate.of(year < 0 ? year + 1 : year, stored[at + 2], stored[at + 3])
                    .toEpochDay();
        } catch (DateTimeException invalid) {
            return NO_DAY;
        }
    }
}
