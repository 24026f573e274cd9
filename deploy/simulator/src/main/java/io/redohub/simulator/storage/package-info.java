/**
 * Where rows lie: how a row is cut into pieces, and which operations on which pieces make up an insert, an update or a
 * delete. It works on stored bytes and plans block changes, and neither writes them nor knows of transactions.
 */
@NullMarked
package io.redohub.simulator.storage;

import org.jspecify.annotations.NullMarked;
