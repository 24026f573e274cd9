package io.redohub.hub.redo.log;

/**
 * A place in one thread's chain of logs. The low SCN is part of it, because a log whose sequence fits but which does not
 * start where its predecessor ended is a gap.
 */
public record LogId(long resetlogsId, long resetlogsScn, int thread, long sequence, long lowScn) {}
