package io.redohub.hub.command;

import static java.util.Objects.requireNonNull;

import io.redohub.hub.Hub;
import io.redohub.proto.runtime.HostPort;
import io.redohub.proto.runtime.Subcommand;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "hub",
        description = "Run a hub: read archived redo, journal what commits, and serve the sites.",
        sortOptions = false)
public final class HubCommand implements Subcommand, Runnable {
    @Option(
            names = "--data",
            required = true,
            paramLabel = "DIR",
            description = "The hub's own folder, made if need be.")
    @Nullable
    Path data;

    @Option(
            names = "--redo",
            required = true,
            paramLabel = "DIR",
            description = "Where archived logs arrive, subfolders included.")
    @Nullable
    Path redo;

    @Option(
            names = "--dictionary",
            required = true,
            paramLabel = "FILE",
            description = "The tables to capture, and the SCN to start after.")
    @Nullable
    Path dictionary;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Where agents connect, over TLS. Default: ${DEFAULT-VALUE}.")
    HostPort listen = new HostPort("0.0.0.0", 7420);

    @Option(
            names = "--advertise",
            paramLabel = "HOST:PORT",
            description = "The address that join files give. Default: this host's name and the port above.")
    @Nullable
    HostPort advertise;

    @Option(names = "--admin", paramLabel = "HOST:PORT", description = "The admin port. Default: ${DEFAULT-VALUE}.")
    HostPort admin = new HostPort("127.0.0.1", 7421);

    @Override
    public void run() {
        Hub hub = new Hub(new Hub.Settings(
                requireNonNull(data), requireNonNull(redo), requireNonNull(dictionary), listen, advertise, admin));
        // A hub may be killed at any moment. Closing only spares the agents a wait, and saves the sites' last
        // positions.
        Runtime.getRuntime().addShutdownHook(new Thread(hub::close, "shutdown"));
        hub.join();
    }
}
