package io.redohub.hub.source;

import io.redohub.proto.model.Failure;

/** The source has discarded what it committed from {@link #position()} on, so sites that have any of that are wrong. */
public final class SourceRewound extends Failure {
    private static final long serialVersionUID = 1;

    private final long position;

    public SourceRewound(String cause, long position) {
        super(cause);
        this.position = position;
    }

    public long position() {
        return position;
    }
}
