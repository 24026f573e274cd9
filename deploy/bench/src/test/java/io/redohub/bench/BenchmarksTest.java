package io.redohub.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Keeps the benchmarks working. They check their own results, and at this size their timings mean nothing. */
class BenchmarksTest {
    private static final double TINY = 0.001;

    @Test
    void agentAndSubscriptionBothEndWithTheRowsOfTheSource() throws Exception {
        Report report = new Report(TINY, 1);
        try (Lab lab = new Lab(TINY, 1, new PrintWriter(new StringWriter()))) {
            report.speeds().addAll(new ApplyBenchmark(lab, Scenario.pgbench(lab)).run(Set.of(Benchmark.APPLY)));
        }

        assertThat(Markdown.of(report)).contains("| apply ", "pgbench, ", "subscription: ");
    }

    @Test
    void aPeerThatFindsOtherRowsIsAWrongResult() {
        Redo redo = new Redo(Path.of("logs"), Path.of("dictionary"), 1, 2, 1000, 8);
        PeerReader peer = new PeerReader("echo '{\"seconds\": 1, \"mb_per_second\": 1, \"rows\": 7}'; true");

        assertThatThrownBy(() -> peer.time(redo))
                .isInstanceOf(WrongResult.class)
                .hasMessageContaining("found: 7, but the source has 8");
    }
}
