package io.redohub.hub.source;

/**
 * Enough to capture again everything committed after a position. It serves any cursor at or after that position.
 *
 * @param place where to start reading, in the source's own words
 */
public record RestartPoint(long position, String place) {}
