package io.redohub.hub.source.oracle;

import io.redohub.hub.redo.Scope;
import java.util.List;

/**
 * What the redo leaves out about a database's tables.
 *
 * @param scn the SCN at which this is true
 * @param container the pluggable database's id, or 0 for a database that has no containers
 */
public record Dictionary(long dbid, long scn, int container, List<OracleTable> tables) {
    public Scope scope() {
        Scope scope = new Scope(container);
        for (OracleTable table : tables) {
            scope.add(
                    table.objectId(),
                    table.dataObjectId(),
                    table.definition().schema(),
                    table.definition().name());
        }
        return scope;
    }
}
