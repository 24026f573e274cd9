/**
 * Change vectors: the bytes that say what a transaction did to a block, how to undo it, and how it ended.
 *
 * <p>A {@link io.redohub.simulator.redo.BlockChange} describes one change both ways, and {@link
 * io.redohub.simulator.redo.TransactionRedo} arranges changes into records. Nothing here knows rows or column types.
 */
@NullMarked
package io.redohub.simulator.redo;

import org.jspecify.annotations.NullMarked;
