package dev.redlock.spring.internal.invocation;

/** The states of a {@link LockedInvocation}, and the legal transitions between them. */
enum InvocationState {
    /** The lock is held, and the method's body has not started. */
    ACQUIRED,
    /** A thread is running the body. */
    IN_BODY,
    /** The body has returned. Its transaction or its asynchronous result may be pending. */
    AFTER_BODY,
    /** The outcome for the caller is decided. */
    COMPLETED,
    /** The subscriber has cancelled. Tasks that had started may still be running. */
    CANCELLED;

    boolean canTransitionTo(InvocationState target) {
        return switch (this) {
            // Other advice can end the call without running the body.
            case ACQUIRED -> target == IN_BODY || target.isTerminal();
            // Retry advice runs the body repeatedly, and hedging advice runs it concurrently.
            case IN_BODY, AFTER_BODY -> target != ACQUIRED;
            case COMPLETED, CANCELLED -> false;
        };
    }

    boolean isTerminal() {
        return this == COMPLETED || this == CANCELLED;
    }
}
