package dev.redlock;

import org.jspecify.annotations.Nullable;

/** The store could not decide who holds the lock. The message says what each node answered. */
public final class LockUnavailableException extends LockException {
    private static final long serialVersionUID = 1L;

    public LockUnavailableException(String message) {
        this(message, null);
    }

    public LockUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
