package io.redohub.proto.model;

import java.util.List;

/**
 * The tables that a stream covers. A change names its table by its index here. A table that an earlier version listed
 * and this one does not is no longer captured, and so is stale at every site that holds it.
 */
public record Catalog(int version, List<Table> tables) {
    public Catalog {
        tables = List.copyOf(tables);
    }
}
