package io.redohub.agent.batch;

import io.redohub.proto.model.Table;
import java.util.List;

/**
 * Net changes to one table, in key order if it has a unique key. Each delete and update names a different row, as the
 * table stood before any of them.
 *
 * @param index the table's place in the catalog
 */
public record TableChanges(
        int index, Table table, List<RowChange> deletes, List<RowChange> updates, List<RowChange> inserts) {}
