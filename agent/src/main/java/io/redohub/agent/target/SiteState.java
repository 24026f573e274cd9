package io.redohub.agent.target;

import java.util.List;

/**
 * What a target has committed.
 *
 * @param incarnation the source's, or 0 if no block has named one
 * @param staleTables the source's qualified names for the tables that the site no longer keeps current
 */
public record SiteState(long position, long incarnation, long epoch, List<String> staleTables) {
    public SiteState {
        staleTables = List.copyOf(staleTables);
    }
}
