/** The {@code agent} command, and the threads and sockets that it gives to the logic in {@code apply}. */
@NullMarked
package io.redohub.agent;

import org.jspecify.annotations.NullMarked;
