package io.redohub.proto.runtime;

/** Logic that is polled: by a {@link DutyThread} in production, and step by step in a simulation. */
public interface Duty extends AutoCloseable {
    /** Does a bounded slice of work and says whether there was any. */
    boolean poll();

    /** Whether there will never be more to do. */
    default boolean isFinished() {
        return false;
    }

    /** Releases what the duty holds, on the thread that polled it. */
    @Override
    void close();
}
