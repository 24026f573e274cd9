package io.redohub.agent;

import static io.redohub.agent.fixture.Tables.ABSENT;
import static io.redohub.agent.fixture.Tables.ACCOUNTS;
import static io.redohub.agent.fixture.Tables.column;
import static io.redohub.agent.fixture.Tables.keyed;
import static io.redohub.agent.fixture.Tables.keyless;
import static io.redohub.agent.fixture.Tables.row;
import static io.redohub.agent.fixture.Tables.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.redohub.proto.model.Column;
import io.redohub.proto.model.Table;
import io.redohub.proto.model.ValueType;
import io.redohub.proto.wire.message.Progress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions many times the size of a batch and of the credit window. */
final class GiantTransactionTest extends SiteFixture {
    private static final int ROWS = 6000;

    @BeforeEach
    void shrinkLimits() {
        batchBytes = 100_000;
        creditBytes = 8192;
    }

    private void fill() {
        replicate(changes -> IntStream.range(0, ROWS).forEach(id -> changes.insert(ACCOUNTS, id, "o" + id, id)));
    }

    @Test
    void arrivesWholeInOneCommit() {
        start(ACCOUNTS);

        fill();

        assertThat(query("SELECT count(*) FROM bank.accounts")).containsExactly("" + ROWS);
        assertThat(hub.reports().stream().map(Progress::getChanges).filter(changes -> changes > 0))
                .containsExactly((long) ROWS);
    }

    @ParameterizedTest
    @ValueSource(strings = {", PRIMARY KEY (id)", ", PRIMARY KEY (id) DEFERRABLE", ""})
    void shiftsEveryKeyAndKeepsTheSitesOwnColumns(String key) {
        sql("CREATE SCHEMA bank; CREATE TABLE bank.accounts (own serial, id int, owner text, balance int" + key + ")");
        start(ACCOUNTS);
        fill();
        sql("UPDATE bank.accounts SET own = -id");
        List<Integer> ids = new ArrayList<>(IntStream.range(0, ROWS).boxed().toList());
        Collections.shuffle(ids, new Random(1));

        replicate(changes -> {
            changes.rowId("new").insert(ACCOUNTS, 0, "new", -1);
            ids.forEach(id -> changes.rowId(id).update(ACCOUNTS, row(id), row(id + 1)));
        });

        assertThat(
                        query(
                                "SELECT count(*), count(*) FILTER (WHERE id = balance + 1 AND own = -balance) FROM bank.accounts"))
                .containsExactly((ROWS + 1) + "|" + ROWS);
        assertThat(query("SELECT own > " + ROWS + ", owner FROM bank.accounts WHERE id = 0"))
                .containsExactly("t|new");
    }

    @Test
    void swapsUniqueValuesWhoseHalvesFallInDifferentPieces() {
        start(ACCOUNTS);
        fill();
        sql("CREATE UNIQUE INDEX ON bank.accounts (owner)");

        replicate(changes -> IntStream.range(0, ROWS)
                .forEach(id -> changes.rowId(id).update(ACCOUNTS, row(id), row(ABSENT, "o" + (ROWS - 1 - id)))));

        assertThat(query("SELECT count(*) FROM bank.accounts WHERE balance = id AND owner = 'o' || " + (ROWS - 1)
                        + " - id"))
                .containsExactly("" + ROWS);
    }

    @Test
    void scansAKeylessTableAFewTimesAndNotOnceForEachPiece() {
        Table heap = keyless("HEAP", column("A", ValueType.INTEGER), text("B"));
        IntFunction<Integer> value = id -> id % 3 == 0 ? null : id;
        Agent agent = start(heap);
        replicate(changes ->
                IntStream.range(0, ROWS).forEach(id -> changes.rowId(id).insert(heap, value.apply(id), "x")));

        replicate(changes -> {
            IntStream.range(0, ROWS)
                    .forEach(id -> changes.rowId(id).update(heap, row(value.apply(id), "x"), row(ABSENT, "y")));
            IntStream.range(9, ROWS).forEach(id -> changes.rowId(id).delete(heap, value.apply(id), "y"));
        });

        // A backend publishes its counts when it ends.
        agent.close();
        String counts = "SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 'heap' AND n_tup_del > 0";
        assertThat(Long.valueOf(soon().until(() -> query(counts), found -> !found.isEmpty())
                        .get(0)))
                .isLessThan(12);
        assertThat(query("SELECT count(*), sum(a), min(b) FROM bank.heap")).containsExactly("9|27|y");
    }

    @Test
    void namesTheKeyOfARowThatWasAlreadyThere() {
        start(ACCOUNTS);
        replicate(changes -> changes.insert(ACCOUNTS, 4321, "stray", 0));

        journal.commit(changes -> IntStream.range(0, ROWS).forEach(id -> changes.insert(ACCOUNTS, id, "o" + id, id)));

        assertThat(awaitProblem()).contains("bank.accounts already has", "(id)=(4321)");
        assertThat(rows("accounts")).containsExactly("4321|stray|0");
        mend("DELETE FROM bank.accounts WHERE owner = 'stray'");
        assertThat(rows("accounts")).hasSize(ROWS);
    }

    @Test
    void isAppliedOnceWhenTheLinkDropsHalfWay() {
        AtomicInteger sent = new AtomicInteger();
        hub.deliver(block -> {
            if (sent.incrementAndGet() == 30) {
                hub.dropLinks();
            }
            return List.of(block.bytes());
        });
        start(ACCOUNTS);

        fill();

        assertThat(hub.hellos()).isEqualTo(2);
        assertThat(query("SELECT count(*) FROM bank.accounts")).containsExactly("" + ROWS);
    }

    @Test
    void movesAndUpdatesMoreCellsThanOneStatementTakes() {
        batchBytes = 32 << 20;
        Table wide = keyed(
                "WIDE",
                IntStream.range(1, 1000)
                        .mapToObj(i -> column("C" + i, ValueType.SMALLINT))
                        .toArray(Column[]::new));
        int count = 2100;
        start(wide);
        replicate(changes -> IntStream.range(0, count).forEach(id -> changes.insert(wide, id, id)));

        replicate(changes -> IntStream.range(0, count).forEach(id -> {
            List<Object> after = new ArrayList<>(Collections.nCopies(1000, ABSENT));
            after.set(0, id + 1);
            after.set(2 + id % 998, 7);
            changes.rowId(id).update(wide, row(id), after);
        }));

        assertThat(query("SELECT count(*), count(c2), count(c999) FROM bank.wide WHERE id = c1 + 1"))
                .containsExactly(count + "|3|2");
    }
}
