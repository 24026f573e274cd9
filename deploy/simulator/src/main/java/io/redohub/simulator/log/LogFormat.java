package io.redohub.simulator.log;

import java.nio.ByteOrder;

/**
 * How a database writes its logs.
 *
 * @param strands the most parts that one log write can have
 * @param logBytes the size at which a log is archived; the last log write may run past it
 * @param untidy whether to leave junk in unused bytes, and to write records that a reader must pass over
 */
public record LogFormat(
        OracleVersion version, int blockSize, ByteOrder byteOrder, int strands, int logBytes, boolean untidy) {
    public LogFormat {
        if (blockSize != 512 && blockSize != 1024 && blockSize != 4096) {
            throw new IllegalArgumentException("A redo block has 512, 1024 or 4096 bytes, not " + blockSize);
        }
        if (strands < 1 || logBytes < 1) {
            throw new IllegalArgumentException("The number of strands and the log size must be positive");
        }
    }
}
