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
 * Finds a different row for each change where no key singles one out. Changes that look alike are asked for once, with
 * how many rows are wanted, so duplicates cost no more than other rows.
 */
final class Locator {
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
    static Place.ByAddress byValues(StepRunner runner, SiteTable table, List<RowChange> rows) throws SQLException {
        Locator locator = new Locator(runner, table);
        List<Map.Entry<Shape, List<RowChange>>> shapes =
                new ArrayList<>(group(rows, locator::shape).entrySet());
        // The most demanding go first, or one that fits many rows might take the only row that fits another.
        shapes.sort(Comparator.comparingInt(shape -> -shape.getKey().given().cardinality()));
        for (Map.Entry<Shape, List<RowChange>> shape : shapes) {
            locator.findShape(shape.getKey(), shape.getValue());
        }
        return new Place.ByAddress(table.searched(), locator.found);
    }

    /** Finds those of the rows that are in {@code parking}. */
    static Place.ByAddress byTags(StepRunner runner, SiteTable table, String parking, List<RowChange> rows)
            throws SQLException {
        Locator locator = new Locator(runner, table);
        Map<Identity, List<RowChange>> patterns = group(rows, row -> new Identity(row.earlierTag(table.source())));
        RowSet set = new RowSet();
        BinaryArray tags = set.add("tag", BinaryArray.Element.BYTEA);
        patterns.keySet().forEach(tag -> tags.add(tag.bytes()));
        runner.use(Plan.PROBE);
        locator.assign(List.copyOf(patterns.values()), set, parking, Plan.PROBE.equal("t." + Parking.TAG, "c.tag"));
        return new Place.ByAddress(parking, locator.found);
    }

    private static <K> Map<K, List<RowChange>> group(List<RowChange> rows, Function<RowChange, K> by) {
        return rows.stream().collect(Collectors.groupingBy(by, LinkedHashMap::new, Collectors.toList()));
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

    private void findShape(Shape shape, List<RowChange> rows) throws SQLException {
        List<List<RowChange>> patterns = List.copyOf(group(rows, this::values).values());
        List<SiteTable.Mapped> columns =
                shape.given().stream().mapToObj(table.columns()::get).toList();
        RowSet set = new RowSet();
        BinaryArray[] arrays = set.add("b", columns);
        BitSet nulls = new BitSet();
        for (List<RowChange> pattern : patterns) {
            pattern.get(0).before(cells);
            for (int i = 0; i < arrays.length; i++) {
                int column = columns.get(i).index();
                arrays[i].add(cells, column);
                nulls.set(column, nulls.get(column) || !cells.hasValue(column));
            }
        }
        // An index on the key narrows nothing down among rows whose key is NULL.
        boolean probe = !table.key().isEmpty() && shape.nullKey().isEmpty() && table.keyIndexed();
        Plan plan = probe ? Plan.PROBE : Plan.withoutIndex(patterns.size());
        List<String> conditions = new ArrayList<>(List.of("true"));
        for (SiteTable.Mapped column : columns) {
            String stored = "t." + column.site().quoted();
            String value = "c.b" + column.index();
            if (shape.nullKey().get(column.index())) {
                conditions.add(stored + " IS NULL");
                continue;
            }
            if (probe && table.source().key().contains(column.index())) {
                conditions.add(plan.equal(stored, column.conversion().store(value)));
            }
            conditions.add(same(column, stored, value, probe || nulls.get(column.index())));
        }
        runner.use(plan);
        assign(patterns, set, table.searched(), String.join(" AND ", conditions));
    }

    /** Arrays take NULL for equal to NULL and, unlike IS NOT DISTINCT FROM, can be hashed. No index serves them. */
    private static String same(SiteTable.Mapped column, String stored, String value, boolean asArrays) {
        Conversion conversion = column.conversion();
        String left = conversion.readBack(stored);
        String right = conversion.comparable(value);
        if (!asArrays) {
            return left + " = " + right;
        }
        String type = conversion.direct()
                ? column.site().type().unbounded()
                : SourceTypes.element(column.source()).widest();
        return "ARRAY[" + left + "::" + type + "] = ARRAY[" + right + "::" + type + "]";
    }

    private void assign(List<List<RowChange>> patterns, RowSet set, String relation, String condition)
            throws SQLException {
        BinaryArray numbers = set.add("pattern", BinaryArray.Element.INT8);
        BinaryArray wanted = set.add("wanted", BinaryArray.Element.INT8);
        for (int i = 0; i < patterns.size(); i++) {
            numbers.add(i);
            wanted.add(patterns.get(i).size());
        }
        BinaryArray taken = new BinaryArray(BinaryArray.Element.TEXT);
        found.values().forEach(address -> taken.add(address.table() + address.tid()));
        Sql query = set.statement(
                "SELECT pattern, tableoid::int8, ctid::text FROM (SELECT c.pattern, c.wanted, t.tableoid, t.ctid,"
                        + " row_number() OVER (PARTITION BY c.pattern) AS nth FROM " + set.subquery() + " JOIN "
                        + relation + " t ON " + condition + " WHERE ? OR concat(t.tableoid, t.ctid) <> ALL (?)"
                        + ") matches WHERE nth <= wanted",
                found.isEmpty(),
                taken);
        int[] assigned = new int[patterns.size()];
        Session.RowReader<Hit> reader =
                row -> new Hit(row.getInt(1), new Place.Address(row.getLong(2), row.getString(3)));
        for (Hit hit : runner.session().query(query, reader)) {
            found.put(patterns.get(hit.pattern()).get(assigned[hit.pattern()]++), hit.address());
        }
    }
}
