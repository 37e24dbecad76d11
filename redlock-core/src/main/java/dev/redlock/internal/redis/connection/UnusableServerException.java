package dev.redlock.internal.redis.connection;

/** The server is of a kind that cannot be a node with the client's settings. */
final class UnusableServerException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnusableServerException(String message) {
        super(message);
    }
}
