/** The hub's own small state, in SQLite: sites, catalogs and restart points. */
@NullMarked
package io.redohub.hub.state;

import org.jspecify.annotations.NullMarked;
