package io.redohub.agent.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The cells by which a row is known, packed for hashing. Their order is near enough to an index's to save it reads. */
public final class Identity implements Comparable<Identity> {
    static final Identity NONE = new Identity(new byte[0]);

    private static final int FNV_PRIME = 0x01000193;

    private final byte[] bytes;

    public Identity(byte[] bytes) {
        this.bytes = bytes;
    }

    public byte[] bytes() {
        return bytes;
    }

    @Override
    public int compareTo(Identity other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Identity identity && Arrays.equals(bytes, identity.bytes);
    }

    /** The multiplier of {@link Arrays#hashCode} is so small that a million consecutive keys share a few thousand. */
    @Override
    public int hashCode() {
        int hash = 0;
        for (byte part : bytes) {
            hash = hash * FNV_PRIME + (part & 0xff);
        }
        return hash;
    }
}
