package dev.redlock;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A held lock, renewed in the background until it is closed or lost. Any thread may use it. */
public interface Lease extends AutoCloseable {

    /**
     * A number above that of every earlier exclusive lease on these keys, and below 2^53. The guarded resource should
     * refuse a token lower than one it has seen.
     *
     * @throws IllegalStateException if the lease is shared
     */
    long fencingToken();

    /**
     * The token for one key. It differs from {@link #fencingToken()} only for a reentrant lease whose keys were taken
     * at different times; that one is then the largest. Fence each key with its own token.
     *
     * @throws IllegalArgumentException if the lease does not cover the key
     */
    long fencingToken(String key);

    /** Checks the local monotonic clock, without I/O. Once false, it stays false. */
    boolean isValid();

    /** Throws {@link LockLostException} unless the lease is valid. */
    void ensureValid();

    /** How long the lease stays valid without another renewal; zero once it is invalid. */
    Duration remaining();

    /** Runs the action once, on a background thread, if the lease is lost before it is closed or is lost already. */
    void onLost(Runnable action);

    /**
     * Releases the lock and waits briefly for the store to confirm. It is idempotent, works on an interrupted thread,
     * and does not throw because the store is down or the lease was lost.
     */
    @Override
    void close();

    /** Like {@link #close()}, without blocking. The future never completes exceptionally. */
    CompletableFuture<Void> closeAsync();
}
