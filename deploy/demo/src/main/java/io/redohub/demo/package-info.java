/** The demo. Only the Oracle is simulated: the hub, the agents and the three PostgreSQL servers are the real ones. The launcher's rehearsal is here too, since it needs the same simulator. */
@NullMarked
package io.redohub.demo;

import org.jspecify.annotations.NullMarked;
