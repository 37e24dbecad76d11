package dev.redlock;

import org.jspecify.annotations.Nullable;

/** Someone else holds the lock, or is ahead in its queue. */
public final class LockBusyException extends LockException {
    private static final long serialVersionUID = 1L;

    public LockBusyException(String message) {
        this(message, null);
    }

    public LockBusyException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
