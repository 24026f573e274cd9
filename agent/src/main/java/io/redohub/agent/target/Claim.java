package io.redohub.agent.target;

/**
 * An agent's title to a target.
 *
 * @param startPosition where a target that has no cursor starts
 * @param epochLimit the highest epoch that the claim may replace. It is {@link #ANY_EPOCH} when the hub has just
 *     welcomed this agent, and after that the agent's own: one that was replaced must ask the hub again
 */
public record Claim(String site, String source, long startPosition, long epochLimit) {
    public static final long ANY_EPOCH = Long.MAX_VALUE;

    /** Throws unless this claim may replace a cursor with these fields. */
    public void check(String cursorSite, String cursorSource, long cursorEpoch) {
        if (!cursorSource.equals(source)) {
            throw new WrongTarget(
                    "The target holds a copy of the source " + cursorSource + ", but this hub captures " + source + ".",
                    "Point --target at another database, or use the join file of that source's hub.");
        }
        if (!cursorSite.equals(site)) {
            throw new WrongTarget(
                    "The target belongs to site " + cursorSite + ", but the join file is for site " + site + ".",
                    "Point --target at another database, or use the join file of site " + cursorSite + ".");
        }
        if (cursorEpoch > epochLimit) {
            throw new Fenced();
        }
    }
}
