package io.redohub.bench;

import io.redohub.simulator.SimulatedOracle;
import io.redohub.simulator.workload.BankWorkload;
import io.redohub.simulator.workload.Workload;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** From log files to the durable journal, against another reader of the same files. */
final class CaptureBenchmark {
    private static final long BANK_BYTES = 4_000_000_000L;
    private static final int BANK_ACCOUNTS = 100_000;
    private static final double BANK_TARGET = 2;
    private static final long PGBENCH_BYTES = 500_000_000;

    private final Lab lab;
    private final @Nullable PeerReader peer;

    CaptureBenchmark(Lab lab, @Nullable PeerReader peer) {
        this.lab = lab;
        this.peer = peer;
    }

    List<Speed> bank() throws IOException {
        int accounts = Math.toIntExact(lab.scaled(BANK_ACCOUNTS));
        return run("bank", db -> BankWorkload.forgettingTransfers(db, accounts), BANK_BYTES, BANK_TARGET);
    }

    /** Shows what a short input costs a JVM. It has no target, which is set for logs of 2 GB or more. */
    List<Speed> pgbench() throws IOException {
        Scenario pgbench = Scenario.pgbench(lab);
        return run(pgbench.name(), pgbench.workload(), PGBENCH_BYTES, null);
    }

    private List<Speed> run(
            String name, Function<SimulatedOracle, Workload> workload, long fullBytes, @Nullable Double target)
            throws IOException {
        lab.note("Capture: " + name);
        try (Lab.Scratch folder = lab.scratch()) {
            Redo redo = new RedoRecorder(lab, folder.path(), workload).recordBytes(lab.scaled(fullBytes));
            Timings running = new Timings();
            Timings launched = new Timings();
            Timings ofPeer = new Timings();
            for (int run = 0; run < lab.runs(); run++) {
                try (Pipeline pipeline = new Pipeline(lab, redo)) {
                    pipeline.startHub();
                    running.add(lab.timed("running hub", pipeline.timeCapture()));
                }
                try (Pipeline pipeline = new Pipeline(lab, redo)) {
                    launched.add(lab.timed("from launch", pipeline.timeCaptureFromLaunch()));
                }
                if (peer != null) {
                    ofPeer.add(lab.timed("peer", peer.time(redo)));
                }
            }
            String input = String.format(Locale.ROOT, "%s, %,.0f MB", name, redo.megabytes());
            Speed.Baseline baseline = peer == null ? null : new Speed.Baseline("peer", ofPeer.median());
            return List.of(
                    new Speed(
                            Benchmark.CAPTURE,
                            input + ", running hub",
                            redo.megabytes(),
                            "MB",
                            running.median(),
                            baseline,
                            target),
                    new Speed(
                            Benchmark.CAPTURE,
                            input + ", from launch",
                            redo.megabytes(),
                            "MB",
                            launched.median(),
                            baseline,
                            target));
        }
    }
}
