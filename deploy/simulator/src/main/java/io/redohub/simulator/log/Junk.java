package io.redohub.simulator.log;

import java.util.SplittableRandom;

/** Stands in for the leftover memory that Oracle writes wherever a byte has no meaning. */
final class Junk {
    private static final int POOL_BYTES = 1 << 14;

    private final byte[] pool = new byte[POOL_BYTES];
    private int position;

    Junk(boolean untidy, SplittableRandom random) {
        if (untidy) {
            random.nextBytes(pool);
        }
    }

    void fill(byte[] target, int from, int length) {
        while (length > 0) {
            int run = Math.min(length, POOL_BYTES - position);
            System.arraycopy(pool, position, target, from, run);
            position = (position + run) % POOL_BYTES;
            from += run;
            length -= run;
        }
    }
}
