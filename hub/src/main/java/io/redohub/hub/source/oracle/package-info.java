/** Oracle as a source: the dictionary gives raw row changes their names and types, and so makes stream entries of them. */
@NullMarked
package io.redohub.hub.source.oracle;

import org.jspecify.annotations.NullMarked;
