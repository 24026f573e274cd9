/**
 * The agent's logic: it talks to the hub, feeds the target, and recovers from whatever either does.
 *
 * <p>There is one way to recover, from a crash as from any fault: claim the target, read its cursor and subscribe from
 * there. Nothing that the agent remembers is needed for correctness.
 *
 * <p>One thread polls it and never blocks. Calls to the target run on an executor, one at a time, while that thread
 * builds the next batch. It is handed its clock, network and target, so that it also runs in a seeded simulation.
 */
@NullMarked
package io.redohub.agent.apply;

import org.jspecify.annotations.NullMarked;
