package io.redohub.proto.model;

import org.jspecify.annotations.Nullable;

/**
 * A column, named as the source names it. Every value in the stream fits its type, size and scale exactly, or is marked
 * as {@link Inexact}.
 *
 * @param size the most characters of a text, digits of a number or fraction digits of a timestamp; null if unbounded
 * @param scale a bounded number's fraction digits, from 0 to {@code size}; otherwise 0
 * @param large whether this is a LOB, which before images leave out
 */
public record Column(String name, ValueType type, @Nullable Integer size, int scale, boolean nullable, boolean large) {}
