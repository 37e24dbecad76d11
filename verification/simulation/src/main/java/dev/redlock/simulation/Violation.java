package dev.redlock.simulation;

/** A violated invariant. The message starts with the invariant's name. */
final class Violation extends RuntimeException {

    private static final long serialVersionUID = 1L;

    Violation(String invariant, String detail) {
        super(invariant + ": " + detail, null, false, false);
    }
}
