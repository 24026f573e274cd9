package io.redohub.simulator;

import io.redohub.simulator.redo.Xid;
import java.time.Instant;
import java.util.List;

/** A transaction's changes to captured tables, in the order made and without those that it rolled back. */
public record CommittedTransaction(long scn, Xid xid, Instant time, List<RowChange> changes) {}
