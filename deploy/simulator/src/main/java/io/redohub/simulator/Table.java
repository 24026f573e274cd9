package io.redohub.simulator;

import io.redohub.simulator.log.Container;
import io.redohub.simulator.schema.Row;
import io.redohub.simulator.schema.TableDefinition;
import io.redohub.simulator.storage.Heap;
import io.redohub.simulator.storage.Index;
import io.redohub.simulator.storage.Segment;
import io.redohub.simulator.storage.Tablespace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A table in the simulated database, and the right answer about its rows. */
public final class Table {
    final Container container;
    final Segment segment;
    final Heap heap;
    final List<Index> indexes = new ArrayList<>();
    final TableContents contents;
    private final TableDefinition definition;

    Table(
            TableDefinition definition,
            Container container,
            Segment segment,
            Tablespace tablespace,
            boolean keepsHistory) {
        this.definition = definition;
        this.container = container;
        this.segment = segment;
        this.heap = new Heap(definition, segment);
        this.contents = new TableContents(definition, keepsHistory);
        if (definition.hasKey()) {
            indexes.add(new Index(tablespace, definition.keyColumns()));
        }
        definition.indexedColumns().forEach(column -> indexes.add(new Index(tablespace, List.of(column))));
    }

    public TableDefinition definition() {
        return definition;
    }

    public int objectId() {
        return segment.id().objectId();
    }

    public int dataObjectId() {
        return segment.id().dataObjectId();
    }

    /** The row that has this primary key now, committed or not. */
    public TableRow row(Object... key) {
        TableRow row = contents.withKey(Row.keyOf(definition, key));
        if (row == null) {
            throw new IllegalArgumentException(this + " has no row with key " + Arrays.deepToString(key));
        }
        return row;
    }

    /** The committed rows, in no particular order. */
    public List<Row> rows() {
        return contents.committed();
    }

    /** The rows once everything at or before an SCN had committed. The database must keep its history. */
    public List<Row> rowsAsOf(long scn) {
        return contents.asOf(scn);
    }

    @Override
    public String toString() {
        return definition.qualifiedName();
    }
}
