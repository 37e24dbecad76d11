package dev.redlock.spi;

import dev.redlock.LockInspector;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * A backend that grants locks. {@link LockClients#create} builds a client on it. Unless a method says otherwise, the
 * client calls it in a task of its {@link EventLoop}, so calls come one at a time and must not block.
 */
public interface LockStore extends AutoCloseable {

    /**
     * Starts connecting. The client calls it once, and creates no claim before the future completes.
     *
     * @return a future that completes, on any thread and in bounded time, when the store can grant locks or has proved
     *     to be down; it fails with {@link IllegalArgumentException} if a setting is wrong
     */
    CompletableFuture<Void> start();

    /** Returns how long a grant lasts without renewal. It is constant, and any thread may call it. */
    Duration getLeaseDuration();

    /** Returns the features that this store supports in full. They are constant, and any thread may call it. */
    Set<Capability> getCapabilities();

    /** Creates a claim. Nothing is sent before {@link Claim#attemptAcquire}. */
    Claim createClaim(ClaimRequest request, Claim.Listener listener);

    /** Returns the last known state, without I/O. It may be called before the store is ready. */
    StoreStatus getStatus();

    /** Queries the holders of a key. It may be called before the store is ready. */
    CompletableFuture<List<LockInspector.Holder>> findHolders(String key);

    /**
     * Closes connections and stops threads, whether or not the store became ready. The client has released its claims
     * by then. It is called outside the event loop, which still runs, and may block.
     */
    @Override
    void close();
}
