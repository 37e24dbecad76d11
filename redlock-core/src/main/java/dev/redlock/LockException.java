package dev.redlock;

import org.jspecify.annotations.Nullable;

/** A lock was not taken or not kept. This class itself is thrown when a wait is interrupted. */
public class LockException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public LockException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
