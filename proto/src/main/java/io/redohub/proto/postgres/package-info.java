/** PostgreSQL's binary value formats. */
@NullMarked
package io.redohub.proto.postgres;

import org.jspecify.annotations.NullMarked;
