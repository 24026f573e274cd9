package io.redohub.bench;

/** Something that was measured gave the wrong rows, or stopped short of them, so its figure means nothing. */
final class WrongResult extends RuntimeException {
    private static final long serialVersionUID = 1;

    WrongResult(String message) {
        super(message);
    }

    static void unlessEqual(String what, Object found, Object expected) {
        if (!found.equals(expected)) {
            throw new WrongResult("Wrong result. " + what + ": " + found + ", but the source has " + expected + ".");
        }
    }
}
