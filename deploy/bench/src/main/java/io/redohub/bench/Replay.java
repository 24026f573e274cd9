package io.redohub.bench;

import io.redohub.simulator.CommittedTransaction;
import io.redohub.simulator.RowChange;
import io.redohub.simulator.schema.Row;
import io.redohub.simulator.schema.TableDefinition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the simulator's transactions happen on a PostgreSQL server: the same changes, in the same order, with the same
 * commits. They go through a file and a loop inside the server, since a round trip for each would take minutes.
 */
final class Replay {
    private final List<SqlTable> tables;
    private final int widestTable;
    private long written;

    Replay(List<SqlTable> tables) {
        this.tables = tables;
        widestTable = tables.stream()
                .mapToInt(table -> table.source().columns().size())
                .max()
                .orElseThrow();
    }

    /** Adds a line for each change, in the columns of the table that {@link #run} loads. */
    void write(CommittedTransaction transaction, Writer out) {
        int left = transaction.changes().size();
        for (RowChange change : transaction.changes()) {
            Row row = change.after();
            if (row == null
                    || (change.before() != null && !change.before().key().equals(row.key()))) {
                throw new IllegalArgumentException("Only inserts, and updates that keep the key, can be replayed");
            }
            List<@Nullable Object> line =
                    new ArrayList<>(List.of(++written, action(change.operation(), row.table()), --left == 0));
            line.addAll(row.values());
            line.addAll(Collections.nCopies(widestTable - row.values().size(), null));
            try {
                out.write(CopyText.line(line));
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
    }

    void run(Database database, Path changes) throws IOException, SQLException {
        database.execute("CREATE TEMPORARY TABLE changes (number bigint, action text, commits boolean"
                + IntStream.range(0, widestTable)
                        .mapToObj(column -> ", value" + column + " text")
                        .collect(Collectors.joining())
                + ")");
        database.load("changes", changes);
        database.execute("""
                DO $$ DECLARE change record; BEGIN
                    FOR change IN SELECT * FROM changes ORDER BY number LOOP
                        CASE change.action %s END CASE;
                        IF change.commits THEN COMMIT; END IF;
                    END LOOP;
                END $$""".formatted(tables.stream().map(Replay::cases).collect(Collectors.joining())));
        database.execute("DROP TABLE changes");
    }

    private static String cases(SqlTable table) {
        TableDefinition source = table.source();
        List<String> values = new ArrayList<>();
        List<String> keyMatches = new ArrayList<>();
        List<String> assignments = new ArrayList<>();
        for (int column = 0; column < source.columns().size(); column++) {
            String value = "change.value" + column + "::"
                    + SqlTable.type(source.columns().get(column));
            values.add(value);
            (source.keyColumns().contains(column) ? keyMatches : assignments)
                    .add(table.columnName(column) + " = " + value);
        }
        String insert = " WHEN '" + action(RowChange.Operation.INSERT, source) + "' THEN INSERT INTO " + table.name()
                + " VALUES (" + String.join(", ", values) + ");";
        String update = " WHEN '" + action(RowChange.Operation.UPDATE, source) + "' THEN UPDATE " + table.name()
                + " SET " + String.join(", ", assignments) + " WHERE " + String.join(" AND ", keyMatches) + ";";
        return source.hasKey() ? insert + update : insert;
    }

    private static String action(RowChange.Operation operation, TableDefinition table) {
        return operation + " " + table.qualifiedName();
    }
}
