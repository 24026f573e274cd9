package io.redohub.agent.target.postgres;

import static java.util.Objects.requireNonNull;

import io.redohub.proto.model.Failure;
import io.redohub.proto.runtime.HostPort;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Supplier;
import org.postgresql.Driver;

/** Where the site's database is, and how to get a connection to whichever of its hosts is the primary. */
final class Server {
    private final PostgresUrl url;
    private final Supplier<Optional<String>> passwordFile;
    private final Duration silenceLimit;

    Server(PostgresUrl url, Supplier<Optional<String>> passwordFile, Duration silenceLimit) {
        this.url = url;
        this.passwordFile = passwordFile;
        this.silenceLimit = silenceLimit;
    }

    /** Tries the hosts itself, and not through the driver, because ~/.pgpass and the watchdog each need one host. */
    Session connect() {
        Failure likeliest = null;
        for (HostPort host : url.hosts()) {
            try {
                return open(host);
            } catch (SQLException error) {
                // A host that answers and refuses has more to say than one that is down or a standby.
                if (likeliest == null || !Errors.isUnreachable(error)) {
                    likeliest = Errors.connecting(url.toString(), error);
                }
            }
        }
        throw requireNonNull(likeliest);
    }

    private Session open(HostPort host) throws SQLException {
        Connection connection;
        WatchedSocket socket;
        try {
            connection = connect(host, "primary");
            socket = WatchedSocket.Factory.latest();
        } finally {
            WatchedSocket.Factory.forget();
        }
        // From here on the watchdog tells a long statement from a dead connection.
        connection.setNetworkTimeout(Runnable::run, 0);
        // Asking for a primary takes a query, which a full pooler would hold up as if the server were gone.
        return new Session(connection, new Watchdog(socket, () -> connect(host, "any"), silenceLimit));
    }

    private Connection connect(HostPort host, String serverType) throws SQLException {
        String seconds = Long.toString(Math.max(1, silenceLimit.toSeconds()));
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", "redohub agent");
        properties.setProperty("connectTimeout", seconds);
        properties.setProperty("assumeMinServerVersion", "14");
        Optional.ofNullable(System.getenv("PGPASSWORD")).ifPresent(value -> properties.setProperty("password", value));
        url.parameters().forEach(properties::setProperty);
        passwordFile.get().ifPresent(value -> properties.setProperty("password", value));
        // The URL cannot change what the agent relies on.
        Map.of(
                        "targetServerType", serverType,
                        "hostRecheckSeconds", "0",
                        "preferQueryMode", "extended",
                        "prepareThreshold", "0",
                        "autosave", "never",
                        "binaryTransferEnable", BinaryArray.TYPE_OIDS,
                        "binaryTransferDisable", "",
                        "socketFactory", WatchedSocket.Factory.class.getName(),
                        "loginTimeout", "0",
                        "socketTimeout", seconds)
                .forEach(properties::setProperty);
        return requireNonNull(new Driver().connect(url.jdbcUrl(host), properties));
    }

    @Override
    public String toString() {
        return url.toString();
    }
}
