/** The hub's commands: running one, talking to one that runs, and reading logs without one. */
@NullMarked
package io.redohub.hub.command;

import org.jspecify.annotations.NullMarked;
