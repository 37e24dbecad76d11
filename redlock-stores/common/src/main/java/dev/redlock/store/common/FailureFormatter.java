package dev.redlock.store.common;

import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Formats a backend's failure for a message or a log line. */
final class FailureFormatter {
    private FailureFormatter() {}

    /** Returns the failure and its root cause, without any JDBC URL, which can contain a password. */
    static String formatFailure(Throwable failure) {
        if ((failure instanceof ExecutionException || failure instanceof CompletionException)
                && failure.getCause() != null) {
            return formatFailure(failure.getCause());
        }
        if (failure instanceof TimeoutException && failure.getMessage() == null) {
            return "the call timed out";
        }
        Throwable rootCause = failure;
        while (rootCause.getCause() != null) {
            rootCause = rootCause.getCause();
        }
        return (failure.getCause() == null ? failure.toString() : failure + " (" + rootCause + ")")
                .replaceAll("jdbc:\\S+", "jdbc:...");
    }
}
