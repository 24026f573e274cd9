package io.redohub.proto.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redohub.proto.model.ByteSink;
import io.redohub.proto.model.Column;
import io.redohub.proto.model.Image;
import io.redohub.proto.model.Inexact;
import io.redohub.proto.model.ValueType;
import io.redohub.proto.postgres.PostgresValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import oracle.sql.CharacterSet;
import oracle.sql.NUMBER;
import oracle.sql.TIMESTAMP;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Oracle's own driver encodes the values here, so these do not rest on our reading of the formats. */
class ValueDecoderTest {
    private final SplittableRandom random = new SplittableRandom(1);

    @Test
    void bareNumbersAreExactToThirtyEightDigits() throws SQLException {
        Column column = number(ValueType.NUMERIC, null, 0);
        for (int i = 0; i < 20_000; i++) {
            BigDecimal value = new BigDecimal(digits(1 + random.nextInt(38)), random.nextInt(-80, 120));
            assertThat(text(column, new NUMBER(value).getBytes()))
                    .isEqualTo(value.stripTrailingZeros().toPlainString());
        }
    }

    @ParameterizedTest
    @CsvSource({"SMALLINT, 4, 0", "INTEGER, 9, 0", "BIGINT, 18, 0", "NUMERIC, 38, 0", "NUMERIC, 12, 2", "NUMERIC, 5, 5"
    })
    void boundedNumbersKeepTheirScale(ValueType type, int precision, int scale) throws SQLException {
        Column column = number(type, precision, scale);
        for (int i = 0; i < 5_000; i++) {
            BigDecimal value = new BigDecimal(digits(1 + random.nextInt(precision)), scale);
            assertThat(text(column, new NUMBER(value).getBytes())).isEqualTo(value.toPlainString());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "SMALLINT, 4, 0, 10000",
        "INTEGER, 9, 0, 0.5",
        "NUMERIC, 4, 2, 100",
        "NUMERIC, 4, 2, -0.001",
        "BIGINT, 18, 0, 1e30"
    })
    void aNumberThatItsColumnCannotHoldIsRefused(ValueType type, int precision, int scale, BigDecimal value) {
        assertThatThrownBy(() -> text(number(type, precision, scale), new NUMBER(value).getBytes()))
                .isInstanceOf(BadValueException.class)
                .hasMessageContaining("more digits");
    }

    @Test
    void textIsNotTakenForANumber() {
        assertThatThrownBy(() -> text(number(ValueType.NUMERIC, null, 0), "hello world".getBytes(UTF_8)))
                .isInstanceOf(BadValueException.class);
    }

    @Test
    void infinitiesAreInexact() {
        NumberDecoder decoder = new NumberDecoder(number(ValueType.NUMERIC, null, 0));
        assertThat(inexact(decoder, NUMBER.posInf().getBytes()).exact()).isEqualTo("Infinity");
        assertThat(inexact(decoder, NUMBER.negInf().getBytes()).exact()).isEqualTo("-Infinity");
    }

    @Test
    void timestampsKeepTheirFields() throws SQLException {
        for (int i = 0; i < 20_000; i++) {
            LocalDateTime time = LocalDateTime.of(1600, 1, 1, 0, 0)
                    .plusSeconds(random.nextLong(8000L * 365 * 86_400))
                    .withNano(random.nextBoolean() ? 0 : 1_000 * random.nextInt(1_000_000));
            Image cell = decode(new TimestampDecoder(6), new TIMESTAMP(time).getBytes(), Image.Cell.VALUE);
            assertThat(PostgresValues.timestamp(cell.bytes(), cell.offset())).isEqualTo(time);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "64650101010101, 0001-01-01 00:00:00",
        "64630c1f183c3c, 0001-12-31 23:59:59 BC",
        "35580101010101, 4712-01-01 00:00:00 BC"
    })
    void earlyDatesKeepTheirYearAndEra(String stored, String expected) {
        Image cell = decode(new TimestampDecoder(0), HexFormat.of().parseHex(stored), Image.Cell.VALUE);
        assertThat(PostgresValues.text(ValueType.TIMESTAMP, cell.bytes(), cell.offset(), 8))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"787e0d01010101", "7364021d010101", "64640101010101", "00000000000000", "787e0101190101"})
    void impossibleDatesAreCarriedAsTheyAre(String stored) {
        Inexact value = inexact(new TimestampDecoder(0), HexFormat.of().parseHex(stored));
        assertThat(value.reason()).isEqualTo(Inexact.Reason.INVALID_DATE);
        assertThat(value.exact()).isEqualTo(stored);
        assertThat(value.nearest()).isNull();
    }

    @Test
    void nanosecondsAreKeptAndTheNearestValueStaysOnItsDay() throws SQLException {
        LocalDateTime time = LocalDateTime.of(2026, 12, 31, 23, 59, 59, 999_999_999);
        Inexact value = inexact(new TimestampDecoder(9), new TIMESTAMP(time).getBytes());
        assertThat(value.exact()).isEqualTo("2026-12-31 23:59:59.999999999");
        assertThat(PostgresValues.timestamp(value.nearest(), 0)).isEqualTo(time.withNano(999_999_000));
    }

    @ParameterizedTest
    @CsvSource({
        "AL32UTF8, 873, Zoë €5 𝄞",
        "UTF8, 871, Zoë €5 𝄞",
        "AL16UTF16, 2000, Zoë €5 𝄞",
        "WE8MSWIN1252, 178, Zoë €5 œ",
        "WE8ISO8859P1, 31, Zoë ÿ"
    })
    void textIsReadInItsCharacterSet(String name, int oracleId, String text) throws SQLException {
        TextDecoder decoder =
                new TextDecoder(CharacterSets.named(name).orElseThrow(), text.codePointCount(0, text.length()));
        Image cell = decode(decoder, CharacterSet.make(oracleId).convert(text), Image.Cell.VALUE);
        assertThat(new String(cell.bytes(), cell.offset(), cell.length(), UTF_8))
                .isEqualTo(text);
    }

    @Test
    void aNulIsFoundWhereverItIs() {
        for (int at = 0; at < 20; at++) {
            String text = "a".repeat(at) + "\0" + "b".repeat(19 - at);
            Inexact value = inexact(new TextDecoder(UTF_8, 20), text.getBytes(UTF_8));
            assertThat(value.exact()).isEqualTo(text);
            assertThat(value.nearest()).isEqualTo(text.replace('\0', '\ufffd').getBytes(UTF_8));
        }
    }

    @ParameterizedTest
    @CsvSource({"AL32UTF8, 61e962", "UTF8, 61eda080", "AL16UTF16, d8000061", "US7ASCII, e9"})
    void invalidTextIsCarriedAsItsBytes(String name, String stored) {
        Inexact value = inexact(
                new TextDecoder(CharacterSets.named(name).orElseThrow(), 10),
                HexFormat.of().parseHex(stored));
        assertThat(value.reason()).isEqualTo(Inexact.Reason.INVALID_TEXT);
        assertThat(value.exact()).isEqualTo(stored);
    }

    private BigInteger digits(int count) {
        BigInteger value = new BigInteger(
                random.ints(count, 0, 10).mapToObj(Integer::toString).collect(Collectors.joining()));
        return random.nextBoolean() ? value : value.negate();
    }

    private static Column number(ValueType type, Integer precision, int scale) {
        return new Column("N", type, precision, scale, true, false);
    }

    private static String text(Column column, byte[] stored) {
        Image cell = decode(new NumberDecoder(column), stored, Image.Cell.VALUE);
        return PostgresValues.text(column.type(), cell.bytes(), cell.offset(), cell.length());
    }

    private static Inexact inexact(ValueDecoder decoder, byte[] stored) {
        return decode(decoder, stored, Image.Cell.INEXACT).inexact();
    }

    private static Image decode(ValueDecoder decoder, byte[] stored, Image.Cell expected) {
        ByteSink out = new ByteSink(0);
        decoder.decode(stored, 0, stored.length, out);
        Image image = new Image();
        image.wrap(out.array(), 0, out.size());
        assertThat(image.next()).isEqualTo(expected);
        assertThat(image.offset() + image.length()).isEqualTo(out.size());
        return image;
    }
}
