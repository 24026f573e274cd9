package io.redohub.agent.target;

import io.redohub.proto.model.Failure;

/** The target is not this agent's to write, and trying again cannot help. */
public final class WrongTarget extends Failure {
    private static final long serialVersionUID = 1;

    public WrongTarget(String cause, String cure) {
        super(cause, cure);
    }
}
