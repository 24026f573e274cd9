/**
 * Tables, rows and errors, in the one form that every source produces and every target consumes.
 *
 * <p>A <em>position</em> is a single {@code long}: "everything committed at or before SCN N". Commits that share a
 * position travel and apply together.
 *
 * <p>A stream is a run of packed entries ({@link io.redohub.proto.model.EntryWriter}), and a row in it is an image of
 * cells ({@link io.redohub.proto.model.Image}). Values are in PostgreSQL's binary format, so that a site copies bytes
 * instead of converting them.
 */
@NullMarked
package io.redohub.proto.model;

import org.jspecify.annotations.NullMarked;
