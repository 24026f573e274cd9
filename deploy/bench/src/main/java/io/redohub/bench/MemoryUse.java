package io.redohub.bench;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * The most memory that a process has used, in the JVM's megabytes of 2^20 bytes.
 *
 * @param peakHeapMb garbage included
 * @param peakHeapAfterGcMb an upper bound on what was live at any collection
 * @param peakResidentMb mapped files included; null where the system does not tell
 */
record MemoryUse(
        String process,
        String input,
        long peakHeapMb,
        long peakHeapAfterGcMb,
        @Nullable Long peakResidentMb,
        long heapLimitMb) {
    @JsonProperty
    boolean met() {
        return peakHeapMb < heapLimitMb;
    }
}
