package io.redohub.agent;

import static io.redohub.agent.fixture.SharedPostgres.SERVER;
import static io.redohub.agent.fixture.Tables.ACCOUNTS;
import static io.redohub.agent.fixture.Tables.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.redohub.agent.fixture.Firewall;
import io.redohub.agent.target.postgres.ImpatientTarget;
import io.redohub.testkit.Postgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
        sql("ALTER DATABASE " + database + " SET statement_timeout = '300ms'");
        startAgent(ImpatientTarget.of(url, IMPATIENT));
        insert(1);

        try (Connection user = SERVER.connect(database);
                Statement statement = user.createStatement()) {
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

    @Test
    void worksThroughPgBouncerInTransactionMode(@TempDir Path folder) throws IOException {
        Optional<Path> program = Stream.of((System.getenv("PATH") + ":/usr/sbin").split(":"))
                .map(directory -> Path.of(directory, "pgbouncer"))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(program.isPresent(), "PgBouncer is not installed");
        url = url.replace(":" + SERVER.port(), ":" + startPgBouncer(program.orElseThrow(), folder));
        batchBytes = 50_000;
        start(ACCOUNTS);

        IntStream.range(-20, 0).forEach(this::insert);
        replicate(changes -> IntStream.range(0, 2000).forEach(id -> changes.insert(ACCOUNTS, id, "bob", id)));
        replicate(changes ->
                IntStream.range(0, 2000).forEach(id -> changes.rowId(id).update(ACCOUNTS, row(id), row(id + 1))));

        assertThat(query("SELECT count(*), count(*) FILTER (WHERE id = balance + 1) FROM bank.accounts"))
                .containsExactly("2020|2000");
        assertThat(hub.subscriptions()).isEqualTo(1);
    }

    /** It wipes the session after every transaction, so that any state left there would be missed. */
    private int startPgBouncer(Path program, Path folder) throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Path config = Files.writeString(folder.resolve("pgbouncer.ini"), """
                [databases]
                * = host=127.0.0.1 port=%d user=postgres
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = any
                pool_mode = transaction
                server_reset_query_always = 1
                """.formatted(SERVER.port(), port));
        // It will not run as root, and reads its configuration before it changes user.
        List<String> command = System.getProperty("user.name").equals("root")
                ? List.of(program.toString(), "-u", "nobody", config.toString())
                : List.of(program.toString(), config.toString());
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        closing((AutoCloseable) process::destroyForcibly);
        return port;
    }
}
