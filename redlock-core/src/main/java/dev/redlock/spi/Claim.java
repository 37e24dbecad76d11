package dev.redlock.spi;

import java.util.concurrent.CompletableFuture;

/**
 * One request for a lock in a store, from its first attempt to its release. It is granted at most once. The client
 * calls it in tasks of its {@link EventLoop}. Deadlines are values of {@link EventLoop#nanoTime()}.
 */
public interface Claim {

    /**
     * Tries to acquire the lock. The store responds to each attempt exactly once, in bounded time, with {@code
     * onGranted}, {@code onBusy} or {@code onUnavailable}. The next attempt comes only after that response.
     *
     * @param tokenCount how many consecutive tokens the client could use for hand-offs between its own threads
     */
    void attemptAcquire(int tokenCount);

    /**
     * Announces, before the first attempt, that the holder may continue before the release is confirmed.
     *
     * @return whether the store supports that, by reporting {@link Refusal#releaseDelayNanos()} to other claims
     */
    default boolean enableBackgroundRelease() {
        return false;
    }

    /** Extends the grant and calls {@code onDeadlineChanged}. A failure needs no response: the client retries. */
    void renew();

    /**
     * Sets the end of a granted claim's reservation, until which conflicting claims are refused even if the holder
     * crashes. It replaces any earlier reservation, also a longer one, and never shortens the grant itself. The next
     * call comes only after the future completes, but {@link #renew} and {@link #release} may come at any time.
     *
     * @param durationNanos counted from now; 0 removes the reservation
     * @return a future that completes, on any thread and in bounded time, once the reservation would survive a crash of
     *     the holder, or fails with {@link dev.redlock.LockUnavailableException}
     */
    CompletableFuture<Void> reserve(long durationNanos);

    /**
     * Ends the claim in any state: removes its grant, an attempt in flight and its queue entry.
     *
     * @param keepNanos how much longer conflicting claims are refused; it replaces the reservation, so 0 withdraws it,
     *     even if {@link #reserve} failed or is in flight
     * @param onComplete to be run once, on any thread, when the store has confirmed the release or failed
     */
    void release(long keepNanos, Runnable onComplete);

    /** Receives a claim's events. Any thread may call it, at any time; calls after the release are ignored. */
    interface Listener {

        /**
         * The lock is held.
         *
         * @param firstToken above every token allocated to an earlier exclusive grant; ignored for a shared claim
         * @param tokenCount how many tokens from {@code firstToken} on are allocated, at least 1
         * @param validUntilNanos counted from before the request was sent; earlier than any conflicting grant
         */
        void onGranted(long firstToken, int tokenCount, long validUntilNanos);

        /** A conflicting claim holds the lock or is ahead in the queue. The detail is like "held by 12@host". */
        void onBusy(String detail);

        /** Like {@link #onBusy(String)}, for a store that knows more. */
        default void onBusy(Refusal refusal) {
            onBusy(refusal.detail());
        }

        /** The store could not decide. The detail gives the cause, without any password. */
        void onUnavailable(String detail);

        /** Another attempt may succeed now. Without this call the client polls. */
        void onWakeUp();

        /** The grant has a new deadline. With one in the past, its leases are lost. */
        void onDeadlineChanged(long validUntilNanos);

        /** The store may have lost a record of the grant, and requests an early renewal. */
        void onRenewalRequested();
    }
}
