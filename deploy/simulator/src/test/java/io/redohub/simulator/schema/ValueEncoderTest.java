package io.redohub.simulator.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueEncoderTest {
    @ParameterizedTest
    @CsvSource({
        "0, 80",
        "1, c102",
        "100, c202",
        "72726, c3081c1b",
        "0.5, c033",
        "0.05, c006",
        "12.30, c10d1f",
        "-1, 3e6466",
        "-0.1828, 3f534966"
    })
    void storesNumbersAsBase100Digits(BigDecimal value, String hex) {
        assertThat(stored(Column.number("N"), value)).isEqualTo(hex);
    }

    @Test
    void leavesTheTerminatorOffANegativeNumberOfTwentyDigits() {
        assertThat(stored(Column.number("N"), new BigDecimal("-" + "9".repeat(40))))
                .isEqualTo("2b" + "02".repeat(20));
    }

    @Test
    void storesAFractionOfASecondOnlyIfThereIsOne() {
        LocalDateTime time = LocalDateTime.of(2031, 12, 24, 0, 30, 59, 1_234_567);

        assertThat(stored(Column.date("D"), time)).isEqualTo("78830c18011f3c");
        assertThat(stored(Column.timestamp("T", 3), time)).isEqualTo("78830c18011f3c000f4240");
    }

    @Test
    void storesTextInTheCharacterSetOfItsColumn() {
        assertThat(stored(Column.varchar2("V", 3), "é€")).isEqualTo("e980");
        assertThat(stored(Column.character("C", 3), "é")).isEqualTo("e92020");
        assertThat(stored(Column.nchar("N", 2), "€")).isEqualTo("20ac0020");
    }

    @Test
    void storesEmptyTextAsNullButNotAnEmptyLob() {
        assertThat(stored(Column.varchar2("V", 3), "")).isEmpty();
        assertThat(stored(Column.clob("C", LobStorage.SECURE_FILE), "")).endsWith("000a4890000400000001");
    }

    @Test
    void storesGivenBytesUnchecked() {
        assertThat(stored(Column.date("D"), StoredBytes.of(120, 126, 13, 1, 1, 1, 1)))
                .isEqualTo("787e0d01010101");
    }

    private static String stored(Column column, Object value) {
        Row row = Row.of(TableDefinition.table("S", "T", column), value);
        return HexFormat.of()
                .formatHex(
                        new ValueEncoder(CharacterSet.WE8MSWIN1252).encode(row).get(0));
    }
}
