package io.redohub.agent.target.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.redohub.proto.model.Column;
import io.redohub.proto.model.Failure;
import io.redohub.proto.model.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** What the source's names become in PostgreSQL. */
final class Names {
    private static final int LONGEST_BYTES = 63;
    private static final Set<String> SYSTEM_COLUMNS = Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");
    private static final String CURE = "Rename one at the source, or leave the table out of the hub's capture.";

    private Names() {}

    /** Lower case if the name has none, since that is how each database spells a name that was typed unquoted. */
    static String of(String source) {
        String name = source.codePoints().anyMatch(Character::isLowerCase) ? source : source.toLowerCase(Locale.ROOT);
        while (name.getBytes(UTF_8).length > LONGEST_BYTES) {
            name = name.substring(0, name.offsetByCodePoints(name.length(), -1));
        }
        return name;
    }

    static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** The table's name in SQL. */
    static String quoted(Table table) {
        return quote(of(table.schema())) + "." + quote(of(table.name()));
    }

    /** The table's name in a message. */
    static String shown(Table table) {
        return of(table.schema()) + "." + of(table.name());
    }

    /** Refuses tables, or columns of one table, that would end up with one name. */
    static void checkDistinct(List<Table> tables) {
        Map<String, String> tableNames = new HashMap<>();
        for (Table table : tables) {
            if (of(table.schema()).equals(CursorTable.SCHEMA)) {
                throw new Failure(
                        "Table " + table.qualifiedName() + " would go in the schema where the agent keeps its cursor.",
                        "Leave it out of the hub's capture.");
            }
            String other = tableNames.put(quoted(table), table.qualifiedName());
            if (other != null) {
                throw collision("Tables", other, table.qualifiedName(), shown(table));
            }
            Map<String, String> columnNames = new HashMap<>();
            SYSTEM_COLUMNS.forEach(name -> columnNames.put(name, "PostgreSQL's own " + name));
            for (Column column : table.columns()) {
                other = columnNames.put(of(column.name()), column.name());
                if (other != null) {
                    throw collision(
                            "In " + table.qualifiedName() + ", columns", other, column.name(), of(column.name()));
                }
            }
        }
    }

    static Failure collision(String subject, String first, String second, String name) {
        return new Failure(subject + " " + first + " and " + second + " would both be " + name + " at the site.", CURE);
    }
}
