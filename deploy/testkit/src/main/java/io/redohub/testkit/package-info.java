/** Real PostgreSQL servers for tests, benchmarks and the demo. Nothing here ships in the hub or the agent. */
@NullMarked
package io.redohub.testkit;

import org.jspecify.annotations.NullMarked;
