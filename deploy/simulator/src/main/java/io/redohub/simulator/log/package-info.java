/**
 * Redo log files: fields become vectors, vectors records, records log writes, and log writes checksummed blocks.
 *
 * <p>Nothing here knows what a vector means. The package owns the SCN and promises that sorting a log write's records
 * by SCN, sub-SCN and file position restores the order in which they were appended, and that no SCN occurs in two log
 * writes.
 */
@NullMarked
package io.redohub.simulator.log;

import org.jspecify.annotations.NullMarked;
