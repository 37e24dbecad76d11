package dev.redlock.chaos.history;

/** The ways in which workers lock. */
public enum LockVariant {
    /** One thread in each client, often holding for longer than a lease. */
    EXCLUSIVE,
    /** Several threads in each client on one key. */
    HAND_OFF,
    FAIR,
    SHARED,
    /** The exclusive side of the key that {@link #SHARED} reads. */
    WRITER,
    SEVERAL_KEYS,
    /** Reserves its key for half a lease. */
    HOLD_AT_LEAST,
    /** Ends after half a lease, while the worker continues. */
    HOLD_AT_MOST,
    /** Locks and unlocks its key again through {@code asJavaLock()}, and then continues working. */
    REENTRANT,
    /** Cancels some of its futures. */
    ASYNC;

    /** A worker times out after this many leases. */
    public static final int WAIT_LEASES = 3;
}
