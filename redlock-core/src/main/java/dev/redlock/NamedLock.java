package dev.redlock;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;

/**
 * A lock's keys and the way to take them. It is immutable and cheap. A copy of a kind that the store cannot honour
 * throws {@link UnsupportedOperationException} when it is made.
 */
public interface NamedLock {

    /**
     * Takes the lock, waiting through both contention and outages. A wait of zero tries once. A first attempt that
     * is under way when the wait ends may finish.
     *
     * @throws LockBusyException if someone else still holds it
     * @throws LockUnavailableException if the store cannot decide, or the client is closed
     * @throws LockException if the thread is interrupted; its flag stays set, and nothing stays held
     */
    Lease acquire(Duration wait);

    /**
     * Tries once. The result is empty only when the lock is busy.
     *
     * @throws LockUnavailableException if the store cannot decide
     */
    Optional<Lease> tryAcquire();

    /**
     * Like {@link #acquire}, without parking a thread. Cancelling the future leaves nothing held. The lease belongs to
     * no thread, even on a {@link #reentrant()} copy.
     */
    CompletableFuture<Lease> acquireAsync(Duration wait);

    /** A copy that is first come, first served across threads and clients. */
    NamedLock fair();

    /** A copy for readers: it conflicts only with exclusive leases, and has no fencing token. */
    NamedLock shared();

    /** A copy that keeps others out for this long after the acquire, even once the lease is closed. */
    NamedLock holdAtLeast(Duration time);

    /** A copy whose lease is lost this long after the acquire. */
    NamedLock holdAtMost(Duration time);

    /**
     * A copy whose leases do not wait for the store to confirm their release, which saves a round trip. No caller is
     * refused because such a release is still in flight: one that would give up first waits for it, so a busy result takes
     * about two of the holder's round trips and 20 ms longer. A store that cannot promise that waits for the release.
     */
    default NamedLock releaseInBackground() {
        return this;
    }

    /**
     * A copy whose leases belong to the acquiring thread. Keys that the thread already holds through a reentrant lease
     * are joined instead of awaited, keep their {@link #holdAtMost} limit, and are released when the last lease on them
     * is closed. If the thread dies, its leases are lost. Asking for the exclusive side of a key while holding its
     * shared side throws {@link IllegalStateException}.
     */
    NamedLock reentrant();

    /**
     * A reentrant {@link Lock} without conditions. Its {@code unlock} throws {@link LockLostException}, after
     * unlocking, if the lease was lost.
     */
    Lock asJavaLock();
}
