package io.redohub.agent.apply;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Reads futures that are done. */
final class Outcomes {
    private Outcomes() {}

    /** Returns what the work returned, or throws what it threw. */
    static <T> T of(CompletableFuture<T> done) {
        try {
            return done.join();
        } catch (CompletionException wrapped) {
            throw wrapped.getCause() instanceof RuntimeException cause ? cause : wrapped;
        }
    }
}
