package dev.redlock.internal.client;

import dev.redlock.LockBusyException;
import dev.redlock.LockException;
import dev.redlock.LockUnavailableException;
import java.util.List;
import java.util.concurrent.CompletionException;

/** How a wait ended. */
sealed interface AcquireResult {

    /** The lease is issued, but the caller has not received it yet. */
    record Success(GrantedLease lease) implements AcquireResult {}

    /** Not an exception, so that the exception gets the caller's stack trace, and a busy tryAcquire needs none. */
    record Failure(boolean busy, String detail) implements AcquireResult {

        static Failure ofClosedClient() {
            return new Failure(false, "the lock client is closed");
        }

        /** Converts the exception with which a store's future failed. */
        static Failure ofException(Throwable exception) {
            Throwable cause = exception.getCause();
            if (exception instanceof CompletionException && cause != null) {
                return ofException(cause);
            }
            String message = exception.getMessage();
            return new Failure(false, message == null ? exception.toString() : message);
        }

        LockException toException(List<String> keys) {
            String lock = "Lock " + LockKeys.formatKeys(keys);
            return busy
                    ? new LockBusyException(lock + " is busy: " + detail)
                    : new LockUnavailableException(lock + " is unavailable: " + detail);
        }
    }
}
