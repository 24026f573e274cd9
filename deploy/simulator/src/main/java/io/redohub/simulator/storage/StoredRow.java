package io.redohub.simulator.storage;

import java.util.List;

/** A row as its blocks hold it: where its pieces are, and each column's bytes, empty for NULL. */
public record StoredRow(RowLayout layout, List<byte[]> columns) {}
