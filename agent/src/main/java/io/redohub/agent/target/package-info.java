/**
 * The seam between the apply logic and a site's database.
 *
 * <p>The target owns the cursor, and writes it in the transaction that it covers. Whatever crashes, the cursor says
 * exactly what the tables hold, and the agent keeps no position of its own.
 */
@NullMarked
package io.redohub.agent.target;

import org.jspecify.annotations.NullMarked;
