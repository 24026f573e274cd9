package io.redohub.hub.redo;

import static java.util.Objects.requireNonNull;

/** Leaves the decoding of one change, to be recorded as an {@link Undecoded}. It is an outcome, so it has no trace. */
public final class UndecodableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Undecoded.Kind kind;

    public UndecodableException(Undecoded.Kind kind, String detail) {
        super(detail, null, false, false);
        this.kind = kind;
    }

    static UndecodableException malformed(String detail) {
        return new UndecodableException(Undecoded.Kind.MALFORMED, detail);
    }

    public Undecoded on(int objectId) {
        return new Undecoded(kind, objectId, requireNonNull(getMessage()));
    }
}
