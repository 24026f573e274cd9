package io.redohub.hub.stream;

import io.redohub.proto.runtime.Futures;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Runs a stream's compressing, writing and forcing in order, off the capture thread and only a little behind it. Once a
 * step has failed no later one runs, and the capture thread gets that failure from its next call.
 */
final class WriteBehind {
    /** Blocks enough to capture through one force of the disk. */
    private static final int MOST_WAITING = 16;

    private final Executor executor;
    private final Deque<CompletableFuture<Void>> waiting = new ArrayDeque<>();
    private CompletableFuture<Void> last = CompletableFuture.allOf();

    WriteBehind(Executor executor) {
        this.executor = executor;
    }

    /** Queues a step, and returns what completes with it. */
    CompletableFuture<Void> submit(Runnable step) {
        last = last.thenRunAsync(step, executor);
        waiting.add(last);
        while (!waiting.isEmpty()
                && (waiting.size() > MOST_WAITING || waiting.element().isDone())) {
            Futures.join(waiting.remove());
        }
        return last;
    }

    /** Waits until nothing runs any more, however that ends. */
    void settle() {
        last.handle((nothing, error) -> true).join();
    }
}
