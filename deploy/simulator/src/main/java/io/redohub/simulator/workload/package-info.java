/**
 * Seeded workloads of interleaved sessions. Each creates its tables when it is constructed, takes its random numbers
 * from the database's seed, and runs only when the caller steps it.
 */
@NullMarked
package io.redohub.simulator.workload;

import org.jspecify.annotations.NullMarked;
