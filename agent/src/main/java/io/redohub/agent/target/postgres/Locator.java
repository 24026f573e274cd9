package io.redohub.agent.target.postgres;

import io.redohub.agent.batch.Cells;
import io.redohub.agent.batch.Identity;
import io.redohub.agent.batch.RowChange;
import io.redohub.proto.model.ByteSink;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Finds a different row for each change where no key singles one out. Changes that look alike are asked for once, as a
 * pattern with the number of rows wanted, so duplicates cost no more than other rows.
 */
final class Locator {
    /** Leaves out rows that are spoken for. In this form, unlike NOT IN, every supported release hashes the list. */
    private static final String NOT_TAKEN = " AND (? OR (concat(t.tableoid, t.ctid) = ANY (?)) IS FALSE)";

    private final StepRunner runner;
    private final SiteTable table;
    private final Cells cells;
    private final Map<RowChange, Place.Address> found = new HashMap<>();

    /** Changes that one statement can look for: they give the same columns, and have NULL in the same key columns. */
    private record Shape(BitSet given, BitSet nullKey) {}

    private record Hit(int pattern, Place.Address address) {}

    private Locator(StepRunner runner, SiteTable table) {
        this.runner = runner;
        this.table = table;
        cells = new Cells(table.source());
    }

    /** Finds rows of the table itself by all that their before images give. Those that it lacks are left out. */
    static Place.ByAddress byValues(StepRunner runner, SiteTable table, RowDirectory directory, List<RowChange> rows)
            throws SQLException {
        Locator locator = new Locator(runner, table);
        List<Map.Entry<Shape, List<RowChange>>> shapes =
                new ArrayList<>(group(rows, locator::shape).entrySet());
        // The most demanding go first, or one that fits many rows might take the only row that fits another.
        shapes.sort(Comparator.comparingInt(shape -> -shape.getKey().given().cardinality()));
        for (Map.Entry<Shape, List<RowChange>> shape : shapes) {
            locator.find(shape.getKey(), shape.getValue(), directory);
        }
        return new Place.ByAddress(table.searched(), locator.found);
    }

    /** Finds those of the rows that are in {@code parking}. */
    static Place.ByAddress byTags(StepRunner runner, SiteTable table, String parking, List<RowChange> rows)
            throws SQLException {
        Locator locator = new Locator(runner, table);
        Map<Identity, List<RowChange>> byTag = group(rows, row -> new Identity(row.earlierTag(table.source())));
        List<List<RowChange>> patterns = List.copyOf(byTag.values());
        RowSet set = numbered(patterns);
        BinaryArray tags = set.add("tag", BinaryArray.Element.BYTEA);
        byTag.keySet().forEach(tag -> tags.add(tag.bytes()));
        locator.probe(patterns, set, parking + " t", "t." + Parking.TAG + " = c.tag");
        return new Place.ByAddress(parking, locator.found);
    }

    private static <K> Map<K, List<RowChange>> group(List<RowChange> rows, Function<RowChange, K> by) {
        return rows.stream().collect(Collectors.groupingBy(by, LinkedHashMap::new, Collectors.toList()));
    }

    private static RowSet numbered(List<List<RowChange>> patterns) {
        RowSet set = new RowSet();
        BinaryArray numbers = set.add("pattern", BinaryArray.Element.INT8);
        BinaryArray wanted = set.add("wanted", BinaryArray.Element.INT8);
        for (int i = 0; i < patterns.size(); i++) {
            numbers.add(i);
            wanted.add(patterns.get(i).size());
        }
        return set;
    }

    private Shape shape(RowChange row) {
        row.before(cells);
        Shape shape = new Shape(new BitSet(), new BitSet());
        for (int column = 0; column < cells.count(); column++) {
            shape.given().set(column, cells.gives(column));
        }
        table.source().key().forEach(column -> shape.nullKey().set(column, !cells.hasValue(column)));
        return shape;
    }

    private Identity values(RowChange row) {
        row.before(cells);
        ByteSink values = new ByteSink(64);
        for (int column = 0; column < cells.count(); column++) {
            cells.copy(column, values);
        }
        return new Identity(values.toArray());
    }

    private void find(Shape shape, List<RowChange> rows, RowDirectory directory) throws SQLException {
        Patterns patterns = new Patterns(shape, rows);
        // An index on the key narrows nothing down among rows whose key is NULL.
        if (table.keyIndexed() && shape.nullKey().isEmpty()) {
            String key = table.key().stream()
                    .map(column -> "t." + column.site().quoted() + " = "
                            + column.conversion().store(value(column)))
                    .collect(Collectors.joining(" AND "));
            probe(patterns.changes, patterns.set, table.searched() + " t", key + " AND " + patterns.match(false));
            return;
        }
        boolean served = directory.serves(shape.given());
        List<RowChange> left = rows;
        if (served && directory.exists()) {
            probe(patterns.changes, patterns.set, directory.candidates(Locator::value), patterns.match(false));
            left = rows.stream().filter(row -> !found.containsKey(row)).toList();
            patterns = new Patterns(shape, left);
        }
        if (served && left.size() > rows.size() / 2) {
            directory.noteScan();
        }
        if (!left.isEmpty()) {
            scan(patterns);
        }
    }

    private static String value(SiteTable.Mapped column) {
        return "c.b" + column.index();
    }

    /** Looks for each pattern in turn, through an index. */
    private void probe(List<List<RowChange>> patterns, RowSet set, String from, String match) throws SQLException {
        runner.use(Plan.PROBE);
        assign(
                patterns,
                set,
                "SELECT pattern, m.tableoid::int8, m.ctid::text FROM " + set.subquery()
                        + ", LATERAL (SELECT t.tableoid, t.ctid FROM " + from + " WHERE " + match + NOT_TAKEN
                        + " LIMIT c.wanted) m");
    }

    /** Looks for all patterns in one pass over the table. */
    private void scan(Patterns patterns) throws SQLException {
        runner.use(Plan.withoutIndex(patterns.changes.size()));
        assign(
                patterns.changes,
                patterns.set,
                "SELECT pattern, tableoid::int8, ctid::text FROM (SELECT c.pattern, c.wanted, t.tableoid, t.ctid,"
                        + " row_number() OVER (PARTITION BY c.pattern) AS nth FROM " + patterns.set.subquery()
                        + " JOIN " + table.searched() + " t ON " + patterns.match(true) + NOT_TAKEN
                        + ") m WHERE nth <= wanted");
    }

    private void assign(List<List<RowChange>> patterns, RowSet set, String query) throws SQLException {
        BinaryArray taken = new BinaryArray(BinaryArray.Element.TEXT);
        found.values().forEach(address -> taken.add(address.table() + address.tid()));
        int[] assigned = new int[patterns.size()];
        Session.RowReader<Hit> reader =
                row -> new Hit(row.getInt(1), new Place.Address(row.getLong(2), row.getString(3)));
        for (Hit hit : runner.session().query(set.statement(query, found.isEmpty(), taken), reader)) {
            found.put(patterns.get(hit.pattern()).get(assigned[hit.pattern()]++), hit.address());
        }
    }

    /** The distinct before images among changes of one shape. */
    private final class Patterns {
        final List<List<RowChange>> changes;
        final RowSet set;
        private final Shape shape;
        private final List<SiteTable.Mapped> columns;
        private final BitSet everNull = new BitSet();

        Patterns(Shape shape, List<RowChange> rows) {
            this.shape = shape;
            changes = List.copyOf(group(rows, Locator.this::values).values());
            columns = shape.given().stream().mapToObj(table.columns()::get).toList();
            set = numbered(changes);
            BinaryArray[] arrays = set.add("b", columns);
            for (List<RowChange> alike : changes) {
                alike.get(0).before(cells);
                for (int i = 0; i < arrays.length; i++) {
                    int column = columns.get(i).index();
                    arrays[i].add(cells, column);
                    everNull.set(column, everNull.get(column) || !cells.hasValue(column));
                }
            }
        }

        /** The condition under which row {@code t} fits pattern {@code c}, in a form that indexes serve or do not. */
        String match(boolean indexable) {
            List<String> conditions = new ArrayList<>(List.of("true"));
            for (SiteTable.Mapped column : columns) {
                String stored = "t." + column.site().quoted();
                Conversion conversion = column.conversion();
                if (indexable && shape.nullKey().get(column.index())) {
                    conditions.add(stored + " IS NULL");
                } else if (indexable && !everNull.get(column.index())) {
                    conditions.add(conversion.readBack(stored) + " = " + conversion.comparable(value(column)));
                } else {
                    conditions.add(column.storedAsArray(stored) + " = " + column.valueAsArray(value(column)));
                }
            }
            return String.join(" AND ", conditions);
        }
    }
}
