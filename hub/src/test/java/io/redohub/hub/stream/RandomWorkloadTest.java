package io.redohub.hub.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.redohub.hub.redo.Spill;
import io.redohub.simulator.SimulatedOracle;
import io.redohub.simulator.workload.MixedWorkload;
import io.redohub.simulator.workload.Workload;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every shape of row and transaction that the simulator can write, in every format, with restarts at random. */
class RandomWorkloadTest extends CaptureFixture {
    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("seeds", 40));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theJournalHoldsExactlyWhatWasCommitted(long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        memoryBudget = random.nextBoolean() ? 4_000 : Spill.DEFAULT_BUDGET;
        createDatabase(SimulatedOracle.builder(seed).anyFormat().logBytes(200_000));
        Workload workload = new MixedWorkload(db);
        db.writeDictionary(dictionary());
        workload.populate();
        start();

        for (int round = 0; round < 5; round++) {
            workload.run(30);
            if (random.nextBoolean()) {
                start();
            } else {
                capture();
            }
        }
        workload.finish();
        long end = db.switchLog();
        capture();

        assertJournalMatchesSource();
        assertThat(position()).isEqualTo(end);
        assertThat(folder.resolve("spill")).isEmptyDirectory();
    }
}
