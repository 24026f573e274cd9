package io.redohub.proto.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class BlockTest {
    private static final BlockHeader HEADER = new BlockHeader(7, 1200, true, 1000, 42, 3, 1_800_000_000);
    private static final byte[] ENTRIES = "the same few words, ".repeat(50).getBytes(UTF_8);

    @Test
    void opensAsItWasSealed() {
        Block opened = Block.open(Block.seal(HEADER, ENTRIES, 990).bytes().toByteArray())
                .orElseThrow();

        assertThat(opened.header()).isEqualTo(HEADER);
        assertThat(opened.entries()).isEqualTo(Arrays.copyOf(ENTRIES, 990));
    }

    @Test
    void anyFlippedBitOrMissingEndIsNoticed() {
        byte[] sealed = Block.seal(HEADER, ENTRIES, ENTRIES.length).bytes().toByteArray();
        for (int bit = 0; bit < 8 * sealed.length; bit++) {
            byte[] damaged = sealed.clone();
            damaged[bit / 8] ^= (byte) (1 << (bit % 8));
            assertThat(Block.open(damaged)).isEmpty();
            assertThat(Block.open(Arrays.copyOf(sealed, bit / 8))).isEmpty();
        }
    }
}
