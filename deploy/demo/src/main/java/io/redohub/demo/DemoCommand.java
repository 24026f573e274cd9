package io.redohub.demo;

import static java.util.Objects.requireNonNull;

import io.redohub.proto.runtime.Subcommand;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(name = "demo", description = "Run a simulated Oracle bank, a hub and three PostgreSQL sites on this machine.")
public final class DemoCommand implements Subcommand, Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec command;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description =
                    "Stop after this long, and compare every site with the source. Otherwise it runs until Ctrl-C.")
    @Nullable
    Integer seconds;

    @Override
    public Integer call() {
        CommandLine line = requireNonNull(command).commandLine();
        if (seconds != null && seconds < 0) {
            throw new ParameterException(line, "--seconds cannot be negative.");
        }
        try (Demo demo = new Demo(seconds != null, line.getOut(), line.getErr())) {
            demo.start();
            for (long second = 1; seconds == null || second <= seconds; second++) {
                demo.runOneSecond(second);
            }
            return demo.compare() ? CommandLine.ExitCode.OK : CommandLine.ExitCode.SOFTWARE;
        }
    }
}
