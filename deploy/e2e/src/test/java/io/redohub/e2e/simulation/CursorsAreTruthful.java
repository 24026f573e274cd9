package io.redohub.e2e.simulation;

import io.redohub.hub.site.SiteStatus;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** A cursor moves back only by a restore, and the hub shows only positions that a site has committed. */
final class CursorsAreTruthful implements Invariant {
    private record Seen(long cursor, int restores) {}

    private final World world;
    private final Map<String, Seen> latest = new HashMap<>();
    private final Map<String, Set<Long>> committed = new HashMap<>();

    CursorsAreTruthful(World world) {
        this.world = world;
    }

    @Override
    public void check() {
        for (SiteHost site : world.sites()) {
            Seen now = new Seen(site.database().cursor(), site.database().restores());
            Seen before = latest.put(site.name(), now);
            Invariant.require(
                    before == null || now.cursor() >= before.cursor() || now.restores() > before.restores(),
                    () -> site + " went back from " + before.cursor() + " to " + now.cursor());
            committed.computeIfAbsent(site.name(), name -> new HashSet<>()).add(now.cursor());
        }
        for (SiteStatus shown : world.hub().siteStatus()) {
            Invariant.require(
                    committed.get(shown.name()).contains(shown.position()),
                    () -> "The hub shows " + shown.name() + " at " + shown.position() + ", which it never committed");
        }
    }
}
