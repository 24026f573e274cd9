package io.redohub.bench;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/**
 * Stands for the rows of a table, in any order, as lines of {@link CopyText}. It lets tables of millions of rows be
 * compared without holding them.
 */
final class Checksum {
    private final MessageDigest digest;
    private long rows;
    private long sum;

    Checksum() {
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    void add(String line) {
        rows++;
        sum += hash(line);
    }

    void remove(String line) {
        rows--;
        sum -= hash(line);
    }

    private long hash(String line) {
        return ByteBuffer.wrap(digest.digest(line.getBytes(StandardCharsets.UTF_8)))
                .getLong();
    }

    /** Equal for the same rows. */
    String summary() {
        return rows + " rows with checksum " + Long.toHexString(sum);
    }
}
