package io.redohub.hub.command;

import static java.util.Objects.requireNonNull;

import io.redohub.hub.admin.NewSite;
import io.redohub.proto.runtime.Subcommand;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "site", description = "Add, pause, resume or remove a site.")
public final class SiteCommand implements Subcommand {
    @Spec
    @Nullable
    CommandSpec command;

    @Command(name = "add", description = "Add a site, and print the join file that its agent needs. Keep that secret.")
    void add(
            @Mixin HubClient hub,
            @Parameters(paramLabel = "SITE") String name,
            @Option(
                            names = "--from-scn",
                            paramLabel = "N",
                            description = "The site's tables hold the data as of this SCN already.")
                    @Nullable
                    Long fromScn) {
        line().getOut()
                .println(hub.call("POST", "/api/sites", new NewSite(name, fromScn))
                        .toPrettyString());
    }

    @Command(name = "pause", description = "Stop sending to a site. It still applies what it has been sent.")
    void pause(@Mixin HubClient hub, @Parameters(paramLabel = "SITE") String name) {
        hub.call("POST", HubClient.sitePath(name) + "/pause", null);
        line().getOut().println("Site " + name + " is paused.");
    }

    @Command(name = "resume", description = "Send to a paused site again, and have a stopped one try again at once.")
    void resume(@Mixin HubClient hub, @Parameters(paramLabel = "SITE") String name) {
        hub.call("POST", HubClient.sitePath(name) + "/resume", null);
        line().getOut().println("Site " + name + " is resumed.");
    }

    @Command(
            name = "remove",
            description = "Forget a site and its credential. Its agent exits, and its database is left as it is.")
    void remove(@Mixin HubClient hub, @Parameters(paramLabel = "SITE") String name) {
        hub.call("DELETE", HubClient.sitePath(name), null);
        line().getOut().println("Site " + name + " is removed.");
    }

    private CommandLine line() {
        return requireNonNull(command).commandLine();
    }
}
