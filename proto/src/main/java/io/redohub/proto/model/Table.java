package io.redohub.proto.model;

import java.util.List;

/**
 * A source table, named as the source names it.
 *
 * @param key indexes into {@code columns}; empty if the table has no key
 */
public record Table(String schema, String name, List<Column> columns, List<Integer> key) {
    public Table {
        columns = List.copyOf(columns);
        key = List.copyOf(key);
    }

    public String qualifiedName() {
        return schema + "." + name;
    }

    /** Whether the key singles out a row. One that may hold NULL does not. */
    public boolean hasUniqueKey() {
        return !key.isEmpty()
                && key.stream().noneMatch(index -> columns.get(index).nullable());
    }
}
