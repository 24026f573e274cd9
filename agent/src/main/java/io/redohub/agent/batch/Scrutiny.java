package io.redohub.agent.batch;

/**
 * A limit on batches that closes in on a rejected position by halves, so that all before it get applied.
 *
 * @param positions the most that one batch may cover
 * @param until the position from which the limit no longer holds
 */
public record Scrutiny(int positions, long until) {
    public static final Scrutiny NONE = new Scrutiny(Integer.MAX_VALUE, Long.MIN_VALUE);

    public static Scrutiny after(Batch.Span rejected) {
        return new Scrutiny(Math.max(1, rejected.positions() / 2), rejected.last());
    }

    int positionsFrom(long position) {
        return position < until ? positions : Integer.MAX_VALUE;
    }
}
