package io.redohub.agent.target.postgres;

import io.redohub.proto.model.Column;
import io.redohub.proto.model.Table;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Creates a table that the site lacks. */
final class TableDefinition {
    private TableDefinition() {}

    static void create(Session session, Table table) throws SQLException {
        CursorTable.createSchema(session, Names.of(table.schema()));
        List<String> parts = new ArrayList<>();
        for (Column column : table.columns()) {
            parts.add(quoted(column) + " " + SourceTypes.declaration(column) + (column.nullable() ? "" : " NOT NULL"));
        }
        String key = table.key().stream()
                .map(column -> quoted(table.columns().get(column)))
                .collect(Collectors.joining(", ", "(", ")"));
        if (table.hasUniqueKey()) {
            parts.add("PRIMARY KEY " + key);
        }
        session.queue("CREATE TABLE " + Names.quoted(table) + " (" + String.join(", ", parts) + ")");
        if (!table.hasUniqueKey() && !table.key().isEmpty()) {
            session.queue("CREATE INDEX ON " + Names.quoted(table) + " " + key);
        }
    }

    private static String quoted(Column column) {
        return Names.quote(Names.of(column.name()));
    }
}
