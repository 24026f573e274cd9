package io.redohub.agent;

import static io.redohub.agent.fixture.Tables.ABSENT;
import static io.redohub.agent.fixture.Tables.column;
import static io.redohub.agent.fixture.Tables.keyless;
import static io.redohub.agent.fixture.Tables.lob;
import static io.redohub.agent.fixture.Tables.nullablyKeyed;
import static io.redohub.agent.fixture.Tables.row;
import static io.redohub.agent.fixture.Tables.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.redohub.agent.fixture.Changes;
import io.redohub.proto.model.Table;
import io.redohub.proto.model.ValueType;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that no key singles out, and that agree in all that the source logged. */
final class LookalikeRowsTest extends SiteFixture {
    private static final Table NOTES = keyless("NOTES", column("A", ValueType.INTEGER), lob("BODY"));
    private static final String CANNOT_TELL = "cannot tell which";
    private static final int MANY = 4000;

    private void startWithTwoBodies() {
        start(NOTES);
        replicate(changes ->
                changes.rowId("r1").insert(NOTES, 1, "private").rowId("r2").insert(NOTES, 1, "secret"));
    }

    @Test
    void aChangeToOneOfRowsThatDifferInALobStopsTheSiteUntilTheyAreAlike() {
        startWithTwoBodies();

        journal.commit(changes -> changes.rowId("r2").delete(NOTES, 1));

        assertThat(awaitProblem())
                .contains("bank.notes", CANNOT_TELL, "row id r2", "primary key")
                .doesNotContain("private", "secret");
        assertThat(rows("notes")).containsExactly("1|private", "1|secret");
        mend("UPDATE bank.notes SET body = 'private'");
        assertThat(rows("notes")).containsExactly("1|private");
    }

    @Test
    void differentChangesToAllOfThemStopTheSite() {
        startWithTwoBodies();

        journal.commit(changes -> changes.rowId("r1")
                .update(NOTES, row(1), row(2))
                .rowId("r2")
                .update(NOTES, row(1), row(2))
                .delete(NOTES, 2));

        assertThat(awaitProblem()).contains(CANNOT_TELL);
    }

    @Test
    void theSameChangeToAllOfThemNeedsNoChoice() {
        startWithTwoBodies();

        replicate(changes ->
                changes.rowId("r1").update(NOTES, row(1), row(2)).rowId("r2").update(NOTES, row(1), row(2)));
        assertThat(rows("notes")).containsExactly("2|private", "2|secret");

        replicate(changes -> changes.rowId("r1").delete(NOTES, 2).rowId("r2").delete(NOTES, 2));
        assertThat(rows("notes")).isEmpty();
    }

    @Test
    void rowsThatDifferOnlyInTheSitesOwnColumnsAreTakenFreely() {
        sql("CREATE SCHEMA bank; CREATE TABLE bank.notes (own serial, a int, body json)");
        start(NOTES);
        replicate(
                changes -> IntStream.range(0, 3).forEach(id -> changes.rowId(id).insert(NOTES, 1, "[]")));

        replicate(changes -> changes.rowId(0).delete(NOTES, 1).rowId(2).update(NOTES, row(1), row(2)));

        assertThat(query("SELECT a, body FROM bank.notes ORDER BY a")).containsExactly("1|[]", "2|[]");
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = "indexed")
    void rowsThatDifferInAnUnloggedColumnStopTheSite(String code) {
        Table loose = nullablyKeyed("LOOSE", text("CODE"), text("A"), text("B"));
        start(loose);
        replicate(changes -> changes.insert(loose, code, "1", null).insert(loose, code, "1", "q"));

        journal.commit(changes -> changes.update(loose, row(code, "1"), row(ABSENT, "2")));

        assertThat(awaitProblem()).contains("bank.loose", CANNOT_TELL);
    }

    @Test
    void aDeleteDoesNotCancelTheInsertOfALookalike() {
        start(NOTES);
        replicate(changes -> changes.rowId("r1").insert(NOTES, 1, "old"));

        journal.backlog(() -> {
            journal.commit(changes -> changes.rowId("r2").insert(NOTES, 1, "new"));
            journal.commit(changes -> changes.rowId("r1").delete(NOTES, 1));
        });

        assertThat(awaitProblem()).contains(CANNOT_TELL);
        assertThat(rows("notes")).containsExactly("1|new", "1|old");
    }

    @Test
    void transactionsOnRowsWithLobsStillShareTheirScans() {
        journal.capture(NOTES);
        journal.backlog(() -> IntStream.range(0, 300).forEach(id -> {
            journal.commit(changes -> changes.rowId(id).insert(NOTES, id, "draft"));
            journal.commit(changes -> changes.rowId(id).update(NOTES, row(id), row(ABSENT, "body " + id)));
        }));
        Agent agent = startAgent();
        awaitLevel();

        assertThat(scansOnceClosed(agent)).isLessThan(30);
        assertThat(query("SELECT count(*) FROM bank.notes WHERE body = 'body ' || a"))
                .containsExactly("300");
    }

    @Test
    void aGiantTransactionKnowsTheRowsThatItWroteAndScansAFewTimes() {
        batchBytes = 100_000;
        Agent agent = start(NOTES);
        replicate(changes -> {
            changes.rowId("old").insert(NOTES, -1, "old");
            IntStream.range(0, MANY).forEach(id -> changes.rowId(id).insert(NOTES, id, "body " + id));
        });

        replicate(changes -> {
            deleteRange(changes, 1, MANY / 2);
            changes.rowId("new").insert(NOTES, -1, "new").rowId(0).update(NOTES, row(0), row(-1));
            deleteRange(changes, MANY / 2, MANY);
            changes.rowId("new").update(NOTES, row(-1), row(7)).rowId(0).delete(NOTES, -1);
        });

        assertThat(scansOnceClosed(agent)).isLessThan(8);
        assertThat(rows("notes")).containsExactly("-1|old", "7|new");
    }

    @Test
    void aGiantTransactionStopsOnLookalikesThatItDidNotWrite() {
        batchBytes = 100_000;
        startWithTwoBodies();
        replicate(changes ->
                IntStream.range(2, MANY).forEach(id -> changes.rowId(id).insert(NOTES, id, "")));

        journal.commit(changes -> {
            deleteRange(changes, 2, MANY);
            changes.rowId("r2").delete(NOTES, 1);
        });

        assertThat(awaitProblem()).contains(CANNOT_TELL, "row id r2");
    }

    private static void deleteRange(Changes changes, int from, int to) {
        IntStream.range(from, to).forEach(id -> changes.rowId(id).delete(NOTES, id));
    }

    /** A backend publishes its counts when it ends. */
    private long scansOnceClosed(Agent agent) {
        agent.close();
        String agents = "SELECT pid FROM pg_stat_activity"
                + " WHERE datname = current_database() AND application_name = 'redohub agent'";
        soon().until(() -> query(agents), List::isEmpty);
        return Long.parseLong(query("SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 'notes'")
                .get(0));
    }
}
