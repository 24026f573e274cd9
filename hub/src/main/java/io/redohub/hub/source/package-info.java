/** The seam between a source database and the stream that journals it. */
@NullMarked
package io.redohub.hub.source;

import org.jspecify.annotations.NullMarked;
