/** Real PostgreSQL servers and redohub processes for tests, benchmarks and the demo. None of it ships in hub or agent. */
@NullMarked
package io.redohub.testkit;

import org.jspecify.annotations.NullMarked;
