/** The demo. Only the Oracle is simulated: the hub, the agents and the three PostgreSQL servers are the real ones. */
@NullMarked
package io.redohub.demo;

import org.jspecify.annotations.NullMarked;
