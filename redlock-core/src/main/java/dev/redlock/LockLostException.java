package dev.redlock;

import org.jspecify.annotations.Nullable;

/** The lease ended before its holder was done, so someone else may hold the lock. */
public final class LockLostException extends LockException {
    private static final long serialVersionUID = 1L;

    public LockLostException(String message) {
        this(message, null);
    }

    public LockLostException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
