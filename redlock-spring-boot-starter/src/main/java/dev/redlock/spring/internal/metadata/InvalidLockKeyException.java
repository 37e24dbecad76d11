package dev.redlock.spring.internal.metadata;

/** A value cannot be a key. Its problem completes the sentence "The key ...". */
final class InvalidLockKeyException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    final String problem;
    final String fix;

    InvalidLockKeyException(String problem, String fix) {
        super(problem + " " + fix);
        this.problem = problem;
        this.fix = fix;
    }
}
