/** What every redohub process is made of: the launcher, options, logging, the data folder and duty-cycle threads. */
@NullMarked
package io.redohub.proto.runtime;

import org.jspecify.annotations.NullMarked;
