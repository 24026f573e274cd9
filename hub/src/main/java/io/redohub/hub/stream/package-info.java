/**
 * A stream: one capture, writing one journal.
 *
 * <p>What survives a crash is the journal up to its head, and the restart points, each recorded only after the journal
 * was forced through its position. To start, or to go on after a failure, the stream drops the journal's tail, opens a
 * capture at the newest restart point at or before the head, and has it pass over what the journal already holds.
 *
 * <p>A worked example: A begins in log 7; B begins and commits at 120 in log 8; the head reaches 150; the hub dies. The
 * restart point names log 7, because A was open. The new capture reads logs 7 and 8 again, passes over B since 120 is
 * not above 150, and delivers A whole when it commits at 160.
 *
 * <p>The capture thread owns all of it, and hands the writing to one more. Others use only {@link io.redohub.hub.stream.StreamView}.
 */
@NullMarked
package io.redohub.hub.stream;

import org.jspecify.annotations.NullMarked;
