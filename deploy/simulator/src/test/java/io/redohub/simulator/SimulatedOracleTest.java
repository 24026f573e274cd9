package io.redohub.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redohub.simulator.log.ArchivedLog;
import io.redohub.simulator.log.FolderSink;
import io.redohub.simulator.log.MemorySink;
import io.redohub.simulator.schema.Column;
import io.redohub.simulator.schema.Row;
import io.redohub.simulator.schema.TableDefinition;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SimulatedOracleTest {
    private final MemorySink sink = new MemorySink();
    private final SimulatedOracle db = SimulatedOracle.builder(1).keepHistory().build(sink);
    private final Table people =
            db.create(TableDefinition.table("APP", "PEOPLE", Column.number("ID"), Column.varchar2("NAME", 20))
                    .primaryKey("ID"));
    private final Session session = db.session();

    @Test
    void reportsOnlyTheChangesThatSurvive() {
        List<CommittedTransaction> commits = new ArrayList<>();
        db.onCommit(commits::add);

        TableRow ada = session.insert(people, 1, "Ada");
        Savepoint savepoint = session.savepoint();
        session.update(ada.set("NAME", "Eve"));
        session.rollbackTo(savepoint);
        session.failToInsert(people, 1, "Bob");
        long scn = session.commit();

        assertThat(commits).extracting(CommittedTransaction::scn).containsExactly(scn);
        assertThat(commits.get(0).changes())
                .containsExactly(
                        new RowChange(RowChange.Operation.INSERT, people, ada.rowId(), null, person(1, "Ada")));
    }

    @Test
    void shiftsKeysInOneStatementAndRemembersTheRowsBefore() {
        TableRow ada = session.insert(people, 1, "Ada");
        TableRow bob = session.insert(people, 2, "Bob");
        long before = session.commit();

        session.update(ada.set("ID", 2), bob.set("ID", 3));
        session.commit();

        assertThat(people.row(2)).isSameAs(ada);
        assertThat(people.rows()).containsExactlyInAnyOrder(person(2, "Ada"), person(3, "Bob"));
        assertThat(people.rowsAsOf(before)).containsExactlyInAnyOrder(person(1, "Ada"), person(2, "Bob"));
    }

    @Test
    void refusesAKeyThatAnotherSessionMayStillNeed() {
        TableRow ada = session.insert(people, 1, "Ada");
        session.commit();
        session.delete(ada);

        assertThatThrownBy(() -> db.session().insert(people, 1, "Bob")).hasMessageContaining("locked");
    }

    @Test
    void canCommitAtTheScnAtWhichALogStarts() {
        session.insert(people, 1, "Ada");

        long scn = session.commitAtStartOfNextLog();

        assertThat(sink.logs()).extracting(ArchivedLog::nextScn).containsExactly(scn);
    }

    @Test
    void flashbackLosesLaterCommitsAndStartsAnIncarnation() {
        session.insert(people, 1, "Ada");
        long kept = session.commit();
        db.commit(Hazard.TRUNCATE_TABLE, people);
        assertThat(people.rows()).isEmpty();

        db.flashBackTo(kept);
        db.switchLog();

        assertThat(people.rows()).containsExactly(person(1, "Ada"));
        assertThat(sink.logs()).extracting(ArchivedLog::sequence).containsExactly(1, 1);
        assertThat(sink.logs()).extracting(ArchivedLog::resetlogsId).doesNotHaveDuplicates();
        assertThat(sink.logs().get(1).lowScn()).isEqualTo(kept + 1);
    }

    @ParameterizedTest
    @EnumSource
    void hazardsLeaveRedoButNoRowChange(Hazard hazard) {
        db.switchLog();
        db.commit(hazard, people);
        db.switchLog();

        assertThat(sink.logs().get(1).bytes().length)
                .isGreaterThan(sink.logs().get(0).bytes().length);
        assertThat(db.committedChanges()).isZero();
    }

    @Test
    void archivesToAFolderUnderOraclesNames(@TempDir Path folder) {
        SimulatedOracle.builder(1).build(new FolderSink(folder)).switchLog();

        assertThat(folder.toFile().list()).containsExactly("1_1_1220000000.arc");
    }

    private Row person(int id, String name) {
        return Row.of(people.definition(), id, name);
    }
}
