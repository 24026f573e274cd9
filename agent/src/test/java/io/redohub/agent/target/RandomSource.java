package io.redohub.agent.target;

import static io.redohub.agent.fixture.Tables.ABSENT;
import static io.redohub.agent.fixture.Tables.column;
import static io.redohub.agent.fixture.Tables.keyed;
import static io.redohub.agent.fixture.Tables.keyless;
import static io.redohub.agent.fixture.Tables.lob;
import static io.redohub.agent.fixture.Tables.nullablyKeyed;
import static io.redohub.agent.fixture.Tables.text;

import io.redohub.agent.fixture.Changes;
import io.redohub.proto.model.Table;
import io.redohub.proto.model.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A model source that commits random, awkward transactions over few keys and values. Row ids are reused within a
 * transaction and dealt afresh for the next.
 */
final class RandomSource {
    /** Its CODE is unique, or NULL. */
    static final Table KEYED = keyed("KEYED", column("CODE", ValueType.INTEGER), text("NOTE"), lob("BODY"));

    /** Its rows have many duplicates. */
    static final Table KEYLESS = keyless("KEYLESS", column("A", ValueType.INTEGER), text("B"));

    /** Its K is unique, or NULL. Its SERIAL is unique, and is what tells rows apart when a before image is partial. */
    static final Table NULLABLE = nullablyKeyed(
            "NULLABLE", column("K", ValueType.INTEGER), column("SERIAL", ValueType.INTEGER), text("NOTE"));

    static final List<Table> TABLES = List.of(KEYED, KEYLESS, NULLABLE);

    private static final int VALUES = 12;

    private final Random random;
    private final Map<Table, List<Row>> tables = new HashMap<>();
    private int serial;
    private Changes out;

    private static final class Row {
        final Object[] cells;
        int id;

        Row(Object... cells) {
            this.cells = cells;
        }
    }

    RandomSource(long seed) {
        random = new Random(seed);
        TABLES.forEach(table -> tables.put(table, new ArrayList<>()));
    }

    List<String> rows(Table table) {
        return tables.get(table).stream()
                .map(row -> Arrays.stream(row.cells).map(String::valueOf).collect(Collectors.joining("|")))
                .sorted()
                .toList();
    }

    /** Writes one position, which now and then has several transactions. */
    void commit(Changes changes) {
        out = changes;
        transact();
        while (random.nextInt(5) == 0) {
            changes.nextTransaction();
            transact();
        }
    }

    private void transact() {
        for (Table table : TABLES) {
            List<Row> rows = shuffled(table);
            IntStream.range(0, rows.size()).forEach(id -> rows.get(id).id = id);
        }
        for (int statements = 1 + random.nextInt(8); statements > 0; statements--) {
            Table table = TABLES.get(random.nextInt(TABLES.size()));
            int unique = table.equals(KEYED) ? random.nextInt(2) : 0;
            switch (random.nextInt(7)) {
                case 0, 1 -> insert(table);
                case 2 -> shuffled(table).stream().limit(1).forEach(row -> delete(table, row));
                case 3 -> shift(table, unique);
                case 4 -> permute(table, unique);
                case 5 -> replaceOutOfOrder(table);
                default -> edit(table);
            }
        }
    }

    private void insert(Table table) {
        if (tables.get(table).size() >= VALUES - 2) {
            return;
        }
        if (table.equals(KEYED)) {
            insert(table, new Row(unused(table, 0), orNull(unused(table, 1)), note(), "body " + serial++));
        } else if (table.equals(KEYLESS)) {
            insert(table, new Row(orNull(random.nextInt(2)), note()));
        } else {
            insert(table, new Row(orNull(unused(table, 0)), serial++, note()));
        }
    }

    private void insert(Table table, Row row) {
        while (tables.get(table).stream().anyMatch(other -> other.id == row.id)) {
            row.id++;
        }
        tables.get(table).add(row);
        out.rowId(row.id).insert(table, row.cells);
    }

    private void delete(Table table, Row row) {
        tables.get(table).remove(row);
        out.rowId(row.id).delete(table, Arrays.copyOf(row.cells, Math.min(row.cells.length, 3)));
    }

    /** As a deferred constraint allows: the new holder of a key arrives before the old one leaves. */
    private void replaceOutOfOrder(Table table) {
        shuffled(table).stream().limit(1).forEach(old -> {
            Row row = new Row(old.cells.clone());
            if (!table.equals(KEYLESS)) {
                row.cells[table.equals(KEYED) ? 3 : 1] = serial++;
            }
            insert(table, row);
            delete(table, old);
        });
    }

    private void shift(Table table, int column) {
        for (Row row : shuffled(table)) {
            if (row.cells[column] instanceof Integer value) {
                update(table, row, column, (value + 1) % (table.equals(KEYLESS) ? 2 : VALUES));
            }
        }
    }

    private void permute(Table table, int column) {
        List<Row> rows = shuffled(table).stream().limit(2 + random.nextInt(3)).toList();
        List<Object> values = rows.stream().map(row -> row.cells[column]).toList();
        for (int i = 0; i < rows.size(); i++) {
            update(table, rows.get(i), column, values.get((i + 1) % rows.size()));
        }
    }

    private void edit(Table table) {
        int column = table.columns().size() - 1 - (table.equals(KEYED) ? random.nextInt(2) : 0);
        shuffled(table).stream().limit(1 + random.nextInt(3)).forEach(row -> update(table, row, column, note()));
    }

    private void update(Table table, Row row, int column, Object value) {
        boolean partial = table.equals(KEYED) || (table.equals(NULLABLE) && random.nextInt(6) == 0);
        int logged = !partial ? row.cells.length : table.equals(KEYED) ? 1 : 2;
        List<Object> after = new ArrayList<>(Collections.nCopies(column, ABSENT));
        after.add(value);
        out.rowId(row.id).update(table, Arrays.asList(Arrays.copyOf(row.cells, logged)), after);
        row.cells[column] = value;
    }

    private List<Row> shuffled(Table table) {
        List<Row> rows = new ArrayList<>(tables.get(table));
        Collections.shuffle(rows, random);
        return rows;
    }

    private Integer unused(Table table, int column) {
        while (true) {
            Integer value = random.nextInt(VALUES);
            if (tables.get(table).stream().noneMatch(row -> value.equals(row.cells[column]))) {
                return value;
            }
        }
    }

    private Object note() {
        return orNull(random.nextBoolean() ? "x" : "y");
    }

    private Object orNull(Object value) {
        return random.nextInt(3) == 0 ? null : value;
    }
}
