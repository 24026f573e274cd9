package io.redohub.agent.batch;

import io.redohub.proto.model.Failure;

/** A fault that lies in the changes of some position, so that the positions before that one can still be applied. */
public final class Rejection extends Failure {
    private static final long serialVersionUID = 1;

    public Rejection(String cause, String cure) {
        super(cause, cure);
    }
}
