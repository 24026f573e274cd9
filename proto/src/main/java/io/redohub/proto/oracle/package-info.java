/** Turns values as Oracle stores them into the cells of a row image. The stored form is the same in any byte order. */
@NullMarked
package io.redohub.proto.oracle;

import org.jspecify.annotations.NullMarked;
