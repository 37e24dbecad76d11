package dev.redlock.spring.internal.invocation;

import java.util.concurrent.CompletionException;

final class CompletionExceptions {
    private CompletionExceptions() {}

    /** Removes the {@link CompletionException} that a dependent stage adds. */
    static Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }
}
