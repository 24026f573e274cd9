package io.redohub.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;

/** The peer of apply: a PostgreSQL server that holds a backlog in a replication slot, and subscriptions to it. */
final class Publisher implements AutoCloseable {
    /** The last transaction puts a row here, which shows a subscriber to be done without a look at the large tables. */
    private static final String CREATE_MARKER = "CREATE TABLE finished (at timestamptz)";

    private final Database database;
    private int subscriptions;

    Publisher() throws SQLException {
        // Quick to fill, and quiet afterwards.
        database = new Database(Map.of(
                "wal_level", "logical",
                "shared_buffers", Scenario.AMPLE_BUFFERS,
                "work_mem", "1GB",
                "max_wal_size", "16GB",
                "synchronous_commit", "off",
                "autovacuum", "off"));
    }

    /** Its tables get no secondary indexes, which spares the subscription the reading of their WAL. */
    void publish(Backlog backlog) throws IOException, SQLException {
        database.fill(backlog);
        database.execute(CREATE_MARKER);
        database.execute("CREATE PUBLICATION everything FOR ALL TABLES");
        database.execute("SELECT pg_create_logical_replication_slot('backlog', 'pgoutput')");
        new Replay(backlog.sqlTables()).run(database, backlog.changes());
        database.execute("INSERT INTO finished VALUES (now())");
        database.execute("CHECKPOINT");
    }

    /** From when a new subscription's worker is running until it has applied the backlog. */
    double timeSubscription(TargetServer site) {
        // A slot is used up by reading it, so each run gets a copy.
        String slot = "run" + ++subscriptions;
        database.execute("SELECT pg_copy_logical_replication_slot('backlog', '" + slot + "')");
        Database subscriber = site.database();
        subscriber.execute(CREATE_MARKER);
        subscriber.execute("CREATE SUBSCRIPTION peer CONNECTION '" + database.url() + "' PUBLICATION everything WITH ("
                + "slot_name = " + slot + ", create_slot = false, copy_data = false, binary = true, enabled = false,"
                + " disable_on_error = true)");
        site.checkpoint();

        subscriber.execute("ALTER SUBSCRIPTION peer ENABLE");
        // The launcher may take seconds to start a worker, and that says nothing about how fast one applies.
        await(subscriber, "SELECT FROM pg_stat_subscription WHERE pid IS NOT NULL");
        double seconds = await(subscriber, "SELECT FROM finished");
        // This drops the slot too. A server has only a few.
        subscriber.execute("DROP SUBSCRIPTION peer");
        return seconds;
    }

    private static double await(Database subscriber, String query) {
        String failure = "SELECT FROM pg_subscription WHERE NOT subenabled";
        double seconds = new Stopwatch()
                .secondsUntil("the subscription", () -> subscriber.hasRows(query + " UNION ALL " + failure));
        if (subscriber.hasRows(failure)) {
            throw new WrongResult("The subscription stopped on an error.");
        }
        return seconds;
    }

    @Override
    public void close() throws SQLException {
        database.close();
    }
}
