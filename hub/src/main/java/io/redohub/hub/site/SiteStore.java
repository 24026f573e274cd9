package io.redohub.hub.site;

import java.util.List;

/** Where sites are kept. Each call is durable when it returns. */
public interface SiteStore {
    List<Site> sites();

    /** Adds or replaces these, by name. */
    void save(List<Site> sites);

    void remove(String name);
}
