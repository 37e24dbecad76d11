package dev.redlock.store.common;

import dev.redlock.spi.Claim;

/** A {@link Claim} whose calls block. Only {@link #renew} can overlap with another call. */
public interface BlockingClaim {

    /** See {@link Claim#attemptAcquire}. An exception is reported as an outage. */
    AttemptResult attempt(int tokenCount) throws Exception;

    /** Returns the highest {@link HashedClaimRequest#enqueuedAt()} that its attempts have read, or 0. */
    default long getMaxObservedEnqueuedAt() {
        return 0;
    }

    /** See {@link Claim#renew}. */
    void renew() throws Exception;

    /** See {@link Claim#reserve}. It throws unless the reservation is stored. */
    void reserve(long durationNanos) throws Exception;

    /** See {@link Claim#release}. */
    void release(long keepNanos) throws Exception;
}
