package io.redohub.agent;

import static io.redohub.agent.fixture.SharedPostgres.SERVER;
import static io.redohub.agent.fixture.Tables.ACCOUNTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.redohub.agent.fixture.Firewall;
import io.redohub.agent.target.postgres.ImpatientTarget;
import io.redohub.testkit.Postgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Test;

final class PostgresOutageTest extends SiteFixture {
    private static final Duration IMPATIENT = Duration.ofMillis(200);

    private void insert(int id) {
        replicate(changes -> changes.insert(ACCOUNTS, id, "ann", 0));
    }

    @Test
    void outlastsARestartAndThenFollowsAFailoverThatLostCommits() {
        Postgres primary = closing(Postgres.start());
        String name = primary.createDatabase();
        Postgres standby = closing(primary.startStandby());
        url = "postgres://postgres@127.0.0.1:" + standby.port() + ",127.0.0.1:" + primary.port() + "/" + name;
        start(ACCOUNTS);
        insert(1);
        soon().ignoreExceptions()
                .until(() -> standby.query(name, "TABLE bank.accounts").size() == 1);
        standby.stop();

        primary.stop();
        journal.commit(changes -> changes.insert(ACCOUNTS, 2, "ann", 0));
        soon().until(() -> hub.latest().getProblem().startsWith("Cannot connect to PostgreSQL"));
        assertThat(hub.latest().hasPosition()).isFalse();
        primary.restart();
        awaitLevel();

        primary.stop();
        standby.restart();
        standby.query(name, "SELECT pg_promote()");
        insert(3);

        assertThat(standby.query(name, "SELECT id FROM bank.accounts ORDER BY id"))
                .containsExactly("1", "2", "3");
        assertThat(log.containing("went back from position 102 to 101")).hasSize(1);
    }

    @Test
    void noticesACursorThatWentBackBeneathItsConnection() {
        start(ACCOUNTS);
        insert(1);
        insert(2);
        sql("DELETE FROM bank.accounts WHERE id = 2; UPDATE redohub.cursor SET position = 101");

        insert(3);

        assertThat(query("SELECT id FROM bank.accounts ORDER BY id")).containsExactly("1", "2", "3");
    }

    @Test
    void connectsAgainWhenAFirewallSilentlyDropsTheConnection() throws IOException {
        Firewall firewall = closing(new Firewall(SERVER.port()));
        journal.capture(ACCOUNTS);
        startAgent(ImpatientTarget.of(url.replace(":" + SERVER.port(), ":" + firewall.port()), IMPATIENT));
        insert(1);

        firewall.forgetConnections();
        insert(2);

        assertThat(rows("accounts")).hasSize(2);
        assertThat(log.containing("fell silent")).hasSize(1);
    }

    @Test
    void waitsForAUsersLockAsLongAsItTakesAndSaysWhoHoldsIt() throws SQLException {
        journal.capture(ACCOUNTS);
        sql("ALTER DATABASE " + database + " SET statement_timeout = '300ms';" + " ALTER DATABASE " + database
                + " SET transaction_timeout = '1s'");
        startAgent(ImpatientTarget.of(url, IMPATIENT));
        insert(1);

        try (Connection user = SERVER.connect(database);
                Statement statement = user.createStatement()) {
            statement.execute("SET transaction_timeout = 0");
            statement.execute("BEGIN; LOCK bank.accounts");
            journal.commit(changes -> changes.insert(ACCOUNTS, 2, "ann", 0));
            soon().until(() -> !log.containing("waiting for a lock").isEmpty());
            soon().during(IMPATIENT.multipliedBy(4))
                    .until(() -> hub.latest().getProblem().isEmpty());
        }

        awaitLevel();
        assertThat(hub.subscriptions()).isEqualTo(1);
    }

    @Test
    void commitsSynchronouslyWhateverTheDatabasesDefault() {
        sql("ALTER DATABASE " + database + " SET synchronous_commit = off; CREATE SCHEMA bank;"
                + " CREATE TABLE bank.accounts (id int PRIMARY KEY, owner text, balance int,"
                + " durable text DEFAULT current_setting('synchronous_commit'))");
        start(ACCOUNTS);

        insert(1);

        assertThat(rows("accounts")).containsExactly("1|ann|0|on");
    }
}
