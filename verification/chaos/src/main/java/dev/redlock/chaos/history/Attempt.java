package dev.redlock.chaos.history;

import java.util.List;

/** One call to acquire, and the lease if it got one. */
public final class Attempt {
    static final long NEVER = Long.MAX_VALUE;

    final String name;
    final LockVariant variant;
    final List<String> keys;
    final long requestedAtNanos;

    long failedAtNanos = NEVER;
    /** When the holder first saw the lease valid. The grant itself came a little earlier. */
    long grantedAtNanos = NEVER;

    long promisedUntilNanos = Long.MIN_VALUE;
    long releasedAtNanos = NEVER;
    long token;

    public Attempt(Event request) {
        name = request.getText(0);
        variant = LockVariant.valueOf(request.getText(1));
        keys = List.of(request.getText(2).split(","));
        requestedAtNanos = request.timeNanos();
    }

    public String getClientName() {
        return name.substring(0, name.indexOf('/'));
    }

    public List<String> getKeys() {
        return keys;
    }

    public boolean isExclusive() {
        return variant != LockVariant.SHARED;
    }

    boolean isGranted() {
        return grantedAtNanos != NEVER;
    }

    /** The end of validity. A holder that was frozen or killed may rely on the whole promised time. */
    long getValidUntilNanos() {
        return Math.min(promisedUntilNanos, releasedAtNanos);
    }

    boolean conflictsWith(Attempt other) {
        return isExclusive() || other.isExclusive();
    }
}
