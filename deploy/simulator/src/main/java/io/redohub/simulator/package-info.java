/**
 * A simulated Oracle database, which keeps true row state, writes archived redo as untidily as the real one, and knows
 * the right answer. Start at {@link io.redohub.simulator.SimulatedOracle}.
 *
 * <p>It shares no code with the redo reader, so that the two can disagree. Everything follows from the seed and the
 * calls made. One thread owns a database and all that it hands out; where Oracle would make a session wait for a lock,
 * the simulator throws.
 */
@NullMarked
package io.redohub.simulator;

import org.jspecify.annotations.NullMarked;
