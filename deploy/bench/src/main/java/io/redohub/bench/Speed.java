package io.redohub.bench;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * How long redohub took for some work, beside what it is compared with.
 *
 * @param amount the work, in {@code unit}
 * @param target the least ratio that is good enough, if one is set
 */
record Speed(
        Benchmark benchmark,
        String input,
        double amount,
        String unit,
        double seconds,
        @Nullable Baseline baseline,
        @Nullable Double target) {
    /** Something else that did the same work in the same run. */
    record Baseline(String name, double seconds) {}

    /** How many times as fast as the baseline redohub was. */
    @JsonProperty
    @Nullable
    Double ratio() {
        return baseline == null ? null : baseline.seconds() / seconds;
    }

    @JsonProperty
    @Nullable
    Boolean met() {
        Double ratio = ratio();
        return (ratio == null || target == null) ? null : ratio >= target;
    }
}
