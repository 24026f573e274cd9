package io.redohub.simulator.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class SpanTest {
    @Test
    void cutsAWideRowFromItsEnd() {
        List<byte[]> row = Collections.nCopies(346, new byte[1]);

        assertThat(Span.cut(row, 0, 346, Span.MOST_COLUMNS, 8000))
                .extracting(Span::count)
                .containsExactly(91, 255);
    }

    @Test
    void fragmentsOfALongValueFitTheirPiecesAndAddUpToIt() {
        byte[] value = new byte[2500];
        new SplittableRandom(1).nextBytes(value);
        List<byte[]> row = List.of(value);
        ByteBuffer joined = ByteBuffer.allocate(value.length);

        List<Span> spans = Span.cut(row, 0, 1, Span.MOST_COLUMNS, 1000);
        spans.forEach(span -> joined.put(span.of(row).get(0)));

        assertThat(spans).hasSize(3).allMatch(span -> span.bytes(row) <= 1000);
        assertThat(joined.array()).isEqualTo(value);
    }
}
