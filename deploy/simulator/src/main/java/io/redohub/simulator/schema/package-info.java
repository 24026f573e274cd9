/**
 * Table definitions and column values: the Java value that a column holds, and the bytes that Oracle stores for it.
 *
 * <p>Everything here is immutable. A stored NULL is an empty array, as it is an empty field in the redo.
 */
@NullMarked
package io.redohub.simulator.schema;

import org.jspecify.annotations.NullMarked;
