/**
 * Reduces a stream of changes to batches: the net change to each row, over as many whole positions as fit in memory.
 *
 * <p>A row is known by its key, or by all its values if it has no key that singles it out. Row ids tell rows apart
 * only inside one transaction, where "1 to 2, then 2 to 3" is one row moved twice if the ids agree and two rows shifted
 * if they do not.
 *
 * <p>A position too large for one batch becomes several pieces, each holding part of one transaction. Between pieces
 * keys and unique values may be held twice, which {@link io.redohub.agent.batch.Batch#settled()} tells the target.
 *
 * <p>The polling thread builds a batch, and never touches it again once it is handed to the target's thread.
 */
@NullMarked
package io.redohub.agent.batch;

import org.jspecify.annotations.NullMarked;
