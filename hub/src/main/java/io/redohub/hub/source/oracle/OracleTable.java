package io.redohub.hub.source.oracle;

import io.redohub.proto.model.Table;
import java.util.List;

/**
 * A table as the stream shows it and as Oracle stores it.
 *
 * @param columns in the order of {@code definition}'s
 */
public record OracleTable(Table definition, int objectId, int dataObjectId, List<OracleColumn> columns) {}
