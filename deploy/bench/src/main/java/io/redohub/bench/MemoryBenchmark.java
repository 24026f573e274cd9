package io.redohub.bench;

import io.redohub.simulator.workload.GiantTransactionWorkload;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** The memory of hub and agent while one giant transaction goes from log files to a site. */
final class MemoryBenchmark {
    private static final long ROWS = 10_000_000;
    private static final long HEAP_LIMIT_MB = 512;

    private final Lab lab;

    MemoryBenchmark(Lab lab) {
        this.lab = lab;
    }

    List<MemoryUse> run() throws IOException, SQLException {
        long rows = lab.scaled(ROWS);
        String input = String.format(Locale.ROOT, "one transaction of %,d rows", rows);
        lab.note("Memory: " + input);
        try (Lab.Scratch folder = lab.scratch()) {
            Redo redo =
                    new RedoRecorder(lab, folder.path(), db -> new GiantTransactionWorkload(db, rows)).recordSteps(0);
            MemoryGauge gauge = new MemoryGauge(folder.path());
            try (TargetServer site = new TargetServer(Scenario.AMPLE_BUFFERS);
                    Pipeline pipeline = new Pipeline(lab, redo, gauge.javaOptions())) {
                ProcessHandle hub = pipeline.startHub();
                ProcessHandle agent = pipeline.startSite(site);
                lab.timed("end to end", pipeline.timeEndToEnd());
                // The id is the primary key, so this many ids in this range are all of them.
                WrongResult.unlessEqual(
                        "The site's whole rows",
                        site.database()
                                .value("SELECT count(*) || ' from ' || min(id) || ' to ' || max(id)"
                                        + " FROM bench.events WHERE events IS NOT NULL"),
                        rows + " from 1 to " + rows);
                return List.of(
                        gauge.read(hub, "hub", input, HEAP_LIMIT_MB), gauge.read(agent, "agent", input, HEAP_LIMIT_MB));
            }
        }
    }
}
