package io.redohub.agent;

import static io.redohub.agent.fixture.Tables.ABSENT;
import static io.redohub.agent.fixture.Tables.column;
import static io.redohub.agent.fixture.Tables.keyed;
import static io.redohub.agent.fixture.Tables.keyless;
import static io.redohub.agent.fixture.Tables.row;
import static io.redohub.agent.fixture.Tables.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.redohub.agent.batch.InexactPolicy;
import io.redohub.proto.model.Column;
import io.redohub.proto.model.Inexact;
import io.redohub.proto.model.Table;
import io.redohub.proto.model.ValueType;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ValuesTest extends SiteFixture {
    private static final Inexact WITH_NUL = new Inexact(Inexact.Reason.NUL, "sec\0ret", "secret".getBytes(UTF_8));
    private static final Inexact MONTH_13 = new Inexact(Inexact.Reason.INVALID_DATE, "2020-13-01", null);

    static Stream<Arguments> narrowerColumns() {
        Column number = column("V", ValueType.NUMERIC);
        Column time = column("V", ValueType.TIMESTAMP);
        Column padded = new Column("V", ValueType.CHAR, 4, 0, true, false);
        String uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
        return Stream.of(
                Arguments.of(number, "numeric(8,2)", "1.5", "1.50", "1.555"),
                Arguments.of(number, "numeric(4,2)", "99.99", "99.99", "7654"),
                Arguments.of(
                        new Column("V", ValueType.NUMERIC, 5, 0, true, false), "numeric(9,-2)", "700", "700", "7654"),
                Arguments.of(number, "bank.cents", "1.25", "1.25", "1.255"),
                Arguments.of(number, "integer", "3", "3", "3.25"),
                Arguments.of(number, "real", "0.1", "0.1", "16777217"),
                Arguments.of(
                        number, "double precision", "0.30000000000000004", "0.30000000000000004", "9007199254740993"),
                Arguments.of(column("V", ValueType.BIGINT), "smallint", "-5", "-5", "70000"),
                Arguments.of(column("V", ValueType.INTEGER), "boolean", "1", "t", "7654"),
                Arguments.of(column("V", ValueType.INTEGER), "varchar(3)", "123", "123", "7654"),
                Arguments.of(text("V"), "varchar(3)", "ab ", "ab ", "xyz  "),
                Arguments.of(text("V"), "char(3)", "abc", "abc", "zq"),
                Arguments.of(padded, "char(3)", null, "null", "xyz "),
                Arguments.of(text("V"), "uuid", uuid, uuid, "no uuid"),
                Arguments.of(text("V"), "jsonb", "[1, 2]", "[1, 2]", "[7,6]"),
                Arguments.of(
                        time, "timestamp(0)", "2020-01-02 03:04:05", "2020-01-02 03:04:05", "2020-01-02 03:04:05.5"),
                Arguments.of(time, "date", "2020-01-02 00:00:00", "2020-01-02", "2020-01-02 00:00:01"));
    }

    @ParameterizedTest
    @MethodSource("narrowerColumns")
    void aNarrowerColumnTakesWhatFitsAndStopsTheSiteOnWhatDoesNot(
            Column source, String siteType, String fitting, String stored, String misfit) {
        Table table = keyed("T", source);
        sql("CREATE SCHEMA bank; CREATE DOMAIN bank.cents AS numeric(8,2);"
                + " CREATE TABLE bank.t (id int PRIMARY KEY, v " + siteType + ")");
        journal.capture(table);
        journal.commit(changes -> changes.insert(table, 1, fitting));
        journal.commit(changes ->
                changes.insert(table, 2, fitting).insert(table, 3, misfit).insert(table, 4, null));

        startAgent();

        assertThat(awaitProblem())
                .contains("Column v of table bank.t", "(id)=(3)")
                .doesNotContain(misfit);
        assertThat(rows("t")).containsExactly("1|" + stored);
    }

    @Test
    void aColumnNarrowedUnderARunningAgentRoundsNothing() {
        Table table = keyed("T", column("V", ValueType.NUMERIC));
        start(table);
        replicate(changes -> changes.insert(table, 1, "1.5"));
        sql("ALTER TABLE bank.t ALTER v TYPE numeric(5,1)");

        journal.commit(changes -> changes.update(table, row(1), row(ABSENT, "1.55")));

        assertThat(awaitProblem()).contains("Column v of table bank.t is numeric(5,1)", "(id)=(1)", "type to numeric;");
        mend("ALTER TABLE bank.t ALTER v TYPE numeric");
        assertThat(rows("t")).containsExactly("1|1.55");
    }

    @Test
    void aNarrowerColumnThatArrivesWithARenamedSchemaRoundsNothing() {
        Table table = keyed("T", column("V", ValueType.NUMERIC));
        start(table);
        replicate(changes -> changes.insert(table, 1, "1.5"));
        sql("""
                CREATE SCHEMA next; CREATE TABLE next.t (id int PRIMARY KEY, v numeric(5,1));
                INSERT INTO next.t TABLE bank.t;
                ALTER SCHEMA bank RENAME TO former; ALTER SCHEMA next RENAME TO bank""");

        journal.commit(changes -> changes.update(table, row(1), row(ABSENT, "1.55")));

        assertThat(awaitProblem()).contains("Column v of table bank.t is numeric(5,1)");
    }

    @Test
    void aKeyThatWouldBeRoundedDoesNotFindItsNeighbour() {
        Table table =
                new Table("BANK", "T", List.of(new Column("ID", ValueType.NUMERIC, null, 0, false, false)), List.of(0));
        sql("CREATE SCHEMA bank; CREATE TABLE bank.t (id bigint PRIMARY KEY); INSERT INTO bank.t VALUES (2)");
        start(table);

        journal.commit(changes -> changes.delete(table, "1.5"));

        assertThat(awaitProblem()).contains("Column id", "(id)=(1.5)");
        assertThat(rows("t")).containsExactly("2");
    }

    @Test
    void aTimestampInAColumnWithAZoneIsTakenAsUtc() {
        Table table = keyed("T", column("V", ValueType.TIMESTAMP));
        sql("CREATE SCHEMA bank; CREATE TABLE bank.t (id int PRIMARY KEY, v timestamptz)");
        start(table);

        replicate(changes -> changes.insert(table, 1, "2020-06-01 12:00:00"));

        assertThat(query("SELECT v AT TIME ZONE 'UTC' FROM bank.t")).containsExactly("2020-06-01 12:00:00");
    }

    @Test
    void anInexactValueStopsTheSiteUntilTheNearestIsAskedFor() {
        Table table = keyed("T", text("NOTE"), column("BORN", ValueType.TIMESTAMP));
        journal.capture(table);
        journal.backlog(() -> {
            journal.commit(changes -> changes.insert(table, 1, "fine", null));
            journal.commit(changes -> changes.insert(table, 2, WITH_NUL, MONTH_13));
            journal.commit(changes -> changes.insert(table, 3, "later", null));
        });
        Agent strict = startAgent();
        assertThat(awaitProblem())
                .contains("Column NOTE of BANK.T", "NUL", "(ID)=(2)", "--inexact-values nearest")
                .doesNotContain("sec");
        assertThat(rows("t")).containsExactly("1|fine|null");
        strict.close();

        inexactValues = InexactPolicy.NEAREST;
        startAgent();

        awaitLevel();
        assertThat(rows("t")).containsExactly("1|fine|null", "2|secret|null", "3|later|null");
        assertThat(log.containing("The site stores"))
                .satisfiesExactly(
                        line -> assertThat(line).contains("Column NOTE of BANK.T", "(ID)=(2)", "nearest value"),
                        line -> assertThat(line).contains("Column BORN of BANK.T", "(ID)=(2)", "stores NULL"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInexactValueDoesNotFindTheRowThatHoldsItsNeighbour(boolean keyed) {
        Column code = new Column("CODE", ValueType.TEXT, null, 0, false, false);
        Table table = new Table("BANK", "T", List.of(code), keyed ? List.of(0) : List.of());
        start(table);
        replicate(changes -> changes.insert(table, "secret"));

        journal.commit(changes -> changes.delete(table, WITH_NUL));

        assertThat(awaitProblem()).contains("Column CODE of BANK.T", "NUL", "--inexact-values nearest");
        assertThat(rows("t")).containsExactly("secret");
    }

    @Test
    void aUniqueValueThatTheSourceCorrectsToItsNearestIsWritten() {
        Table table = keyed("T", text("NOTE"));
        sql("CREATE SCHEMA bank; CREATE TABLE bank.t (id int PRIMARY KEY, note text UNIQUE);"
                + " INSERT INTO bank.t VALUES (1, 'sec?ret')");
        start(table);

        replicate(changes -> changes.update(table, row(1, WITH_NUL), row(ABSENT, "secret")));

        assertThat(rows("t")).containsExactly("1|secret");
    }

    @Test
    void aKeylessRowIsFoundByTheNearestValueThatWasStored() {
        Table heap = keyless("HEAP", text("NOTE"));
        inexactValues = InexactPolicy.NEAREST;
        start(heap);
        replicate(changes -> changes.insert(heap, WITH_NUL).insert(heap, "other"));

        replicate(changes -> changes.delete(heap, WITH_NUL));

        assertThat(rows("heap")).containsExactly("other");
    }
}
