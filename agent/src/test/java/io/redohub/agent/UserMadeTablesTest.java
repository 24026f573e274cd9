package io.redohub.agent;

import static io.redohub.agent.fixture.Tables.ABSENT;
import static io.redohub.agent.fixture.Tables.ACCOUNTS;
import static io.redohub.agent.fixture.Tables.column;
import static io.redohub.agent.fixture.Tables.keyed;
import static io.redohub.agent.fixture.Tables.keyless;
import static io.redohub.agent.fixture.Tables.row;
import static io.redohub.agent.fixture.Tables.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.redohub.proto.model.Table;
import io.redohub.proto.model.ValueType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class UserMadeTablesTest extends SiteFixture {
    private static final Table CARDS = keyed("CARDS", column("ACCOUNT", ValueType.INTEGER));
    private static final String PLAIN = "CREATE TABLE bank.accounts (id int PRIMARY KEY, owner text, balance int);";

    @BeforeEach
    void createSchema() {
        sql("CREATE SCHEMA bank");
    }

    private String grantTablesToOrdinaryUser() {
        String user = useOrdinaryUser();
        sql("GRANT USAGE ON SCHEMA bank TO " + user + "; GRANT ALL ON ALL TABLES IN SCHEMA bank TO " + user);
        return user;
    }

    @Test
    void fillsAndKeepsTheSitesOwnColumnsInAnyOrder() {
        sql("""
                CREATE DOMAIN bank.label AS varchar(300) NOT NULL;
                CREATE TABLE bank.accounts (
                    balance bigint, note bank.label DEFAULT 'new', serial int GENERATED ALWAYS AS IDENTITY,
                    twice bigint GENERATED ALWAYS AS (2 * balance) STORED, dropped int,
                    owner bank.label, id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
                ALTER TABLE bank.accounts DROP dropped""");
        start(ACCOUNTS);
        replicate(changes -> changes.insert(ACCOUNTS, 7, "ann", 5).insert(ACCOUNTS, 8, "bob", 6));
        sql("UPDATE bank.accounts SET note = 'edited' WHERE id = 7");

        replicate(changes ->
                changes.update(ACCOUNTS, row(7), row(9, ABSENT, 1)).update(ACCOUNTS, row(8), row(8, "cy", ABSENT)));

        assertThat(rows("accounts")).containsExactly("1|edited|1|2|ann|9", "6|new|2|12|cy|8");
    }

    @Test
    void movesRowsBetweenPartitionsAndNoticesAKeyThatTwoOfThemHold() {
        sql("""
                CREATE TABLE bank.accounts (id int, owner text, balance int, PRIMARY KEY (id, balance))
                    PARTITION BY RANGE (balance);
                CREATE TABLE bank.poor PARTITION OF bank.accounts FOR VALUES FROM (0) TO (100);
                CREATE TABLE bank.rich PARTITION OF bank.accounts DEFAULT""");
        start(ACCOUNTS);
        replicate(changes -> changes.insert(ACCOUNTS, 1, "ann", 5).insert(ACCOUNTS, 2, "bob", 500));

        replicate(changes ->
                changes.update(ACCOUNTS, row(1), row(ABSENT, ABSENT, 900)).update(ACCOUNTS, row(2), row(3, ABSENT, 1)));
        assertThat(rows("poor")).containsExactly("3|bob|1");
        assertThat(rows("rich")).containsExactly("1|ann|900");

        journal.commit(changes -> changes.insert(ACCOUNTS, 1, "cy", 7));
        assertThat(awaitProblem()).contains("bank.accounts already has", "(id)=(1)");
    }

    @Test
    void findsKeylessRowsInTheRightPartitionAndInColumnsWithNoEquality() {
        Table heap = keyless("HEAP", column("A", ValueType.INTEGER), text("B"));
        sql("""
                CREATE TABLE bank.heap (a numeric, b json) PARTITION BY LIST (a);
                CREATE TABLE bank.ones PARTITION OF bank.heap FOR VALUES IN (1);
                CREATE TABLE bank.others PARTITION OF bank.heap DEFAULT""");
        start(heap);
        replicate(changes ->
                changes.insert(heap, 1, "[1]").insert(heap, 2, "[ 2 ]").insert(heap, null, null));

        replicate(changes -> changes.update(heap, row(2, "[ 2 ]"), row(1)).delete(heap, null, null));

        assertThat(query("SELECT * FROM bank.ones ORDER BY length(b::text)")).containsExactly("1|[1]", "1|[ 2 ]");
        assertThat(query("TABLE bank.others")).isEmpty();
    }

    @Test
    void cascadesTriggersAndRulesDoNotActASecondTime() {
        sql(PLAIN + """
                CREATE TABLE bank.cards (id int PRIMARY KEY, account int REFERENCES bank.accounts ON DELETE CASCADE);
                CREATE FUNCTION bank.fee() RETURNS trigger LANGUAGE plpgsql
                    AS 'BEGIN NEW.balance := NEW.balance - 1; RETURN NEW; END';
                CREATE TRIGGER fee BEFORE INSERT OR UPDATE ON bank.accounts FOR EACH ROW EXECUTE FUNCTION bank.fee();
                CREATE RULE keep AS ON DELETE TO bank.cards DO INSTEAD NOTHING""");
        String user = grantTablesToOrdinaryUser();
        start(CARDS, ACCOUNTS);
        String grant = "GRANT SET ON PARAMETER session_replication_role TO " + user;
        assertThat(awaitProblem()).contains("bank.cards has foreign key cards_account_fkey", grant);
        mend(grant);

        replicate(changes -> changes.insert(ACCOUNTS, 1, "ann", 5)
                .insert(ACCOUNTS, 2, "bob", 6)
                .insert(CARDS, 10, 1)
                .insert(CARDS, 20, 2));
        replicate(changes -> changes.delete(ACCOUNTS, 1, "ann", 5)
                .delete(CARDS, 10, 1)
                .update(ACCOUNTS, row(2), row(3))
                .update(CARDS, row(20), row(ABSENT, 3)));

        assertThat(rows("accounts")).containsExactly("3|bob|6");
        assertThat(rows("cards")).containsExactly("20|3");
    }

    @Test
    void aDeferrableForeignKeyNeedsNoPrivilege() {
        sql(PLAIN + "CREATE TABLE bank.cards (id int PRIMARY KEY, account int REFERENCES bank.accounts DEFERRABLE)");
        grantTablesToOrdinaryUser();
        start(CARDS, ACCOUNTS);

        replicate(changes -> changes.insert(ACCOUNTS, 1, "ann", 5).insert(CARDS, 10, 1));

        assertThat(rows("cards")).containsExactly("10|1");
    }

    @Test
    void aCascadeAddedUnderARunningAgentDeletesNothing() {
        start(CARDS, ACCOUNTS);
        replicate(changes -> changes.insert(ACCOUNTS, 1, "ann", 5)
                .insert(ACCOUNTS, 2, "bob", 6)
                .insert(CARDS, 10, 1));
        sql("ALTER TABLE bank.cards ADD FOREIGN KEY (account) REFERENCES bank.accounts ON DELETE CASCADE");

        replicate(changes ->
                changes.rowId(1).update(ACCOUNTS, row(1), row(2)).rowId(2).update(ACCOUNTS, row(2), row(1)));

        assertThat(rows("cards")).containsExactly("10|1");
        assertThat(log.containing("altered")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    ALTER TABLE bank.accounts ENABLE ROW LEVEL SECURITY | Row-level security on table bank.accounts
                    ALTER TABLE bank.accounts SET UNLOGGED              | is unlogged
                    ALTER TABLE bank.accounts DROP balance              | ADD COLUMN "balance" integer
                    ALTER TABLE bank.accounts ALTER balance TYPE point USING NULL | balance of table bank.accounts is point
                    ALTER TABLE bank.accounts DROP balance, ADD balance int GENERATED ALWAYS AS (id) STORED | is generated
                    DROP TABLE bank.accounts; CREATE VIEW bank.accounts AS SELECT 1 | is not a table
                    DROP TABLE bank.accounts; CREATE TABLE bank.accounts ()         | GRANT SELECT, INSERT, UPDATE, DELETE ON
                    CREATE RULE r AS ON INSERT TO bank.accounts DO INSTEAD NOTHING; ALTER TABLE bank.accounts ENABLE ALWAYS RULE r | has rule r
                    """)
    void refusesATableThatCannotBeKeptExact(String alteration, String message) {
        sql(PLAIN);
        grantTablesToOrdinaryUser();
        sql(alteration);

        start(ACCOUNTS);

        assertThat(awaitProblem()).contains(message);
    }
}
