package dev.redlock.spring;

/** What a locked method does when someone else holds its lock. An outage always throws. */
public enum OnBusy {
    /** Throws {@link dev.redlock.LockBusyException}. */
    THROW,

    /**
     * Returns without running: an empty {@code Optional}, {@code Mono} or {@code Flux}, a future of null, or else null.
     */
    SKIP
}
