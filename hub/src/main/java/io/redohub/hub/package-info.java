/** The hub: it reads the redo once, journals committed transactions, and serves each site from its own cursor. */
@NullMarked
package io.redohub.hub;

import org.jspecify.annotations.NullMarked;
