package dev.redlock.internal.memory;

import dev.redlock.LockInspector;
import dev.redlock.LockUnavailableException;
import dev.redlock.spi.Capability;
import dev.redlock.spi.Claim;
import dev.redlock.spi.ClaimRequest;
import dev.redlock.spi.LockStore;
import dev.redlock.spi.StoreStatus;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/** One client's connection to an {@link InMemoryLockTable}. It can simulate a network partition. */
public final class MemoryStore implements LockStore {
    private static final Set<Capability> CAPABILITIES = Set.of(Capability.values());
    private static final String OUTAGE_MESSAGE = "the in-memory store is in a simulated outage";

    private final InMemoryLockTable table;
    private final Duration lease;
    private final Queue<Runnable> pendingReleases = new ConcurrentLinkedQueue<>();
    private volatile boolean reachable = true;

    public MemoryStore(InMemoryLockTable table, Duration lease) {
        this.table = table;
        this.lease = lease;
    }

    /** While the table is unreachable, attempts and reservations fail, renewals are dropped, and releases wait. */
    public void setReachable(boolean reachable) {
        this.reachable = reachable;
        deliverPendingReleases();
    }

    @Override
    public CompletableFuture<Void> start() {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public Duration getLeaseDuration() {
        return lease;
    }

    @Override
    public Set<Capability> getCapabilities() {
        return CAPABILITIES;
    }

    @Override
    public Claim createClaim(ClaimRequest request, Claim.Listener listener) {
        return new MemoryClaim(new MemoryEntry(request, listener));
    }

    @Override
    public StoreStatus getStatus() {
        return new StoreStatus("memory", reachable);
    }

    @Override
    public CompletableFuture<List<LockInspector.Holder>> findHolders(String key) {
        return reachable
                ? CompletableFuture.completedFuture(table.findHolders(key))
                : CompletableFuture.failedFuture(new LockUnavailableException(OUTAGE_MESSAGE));
    }

    @Override
    public void close() {}

    private void deliverPendingReleases() {
        while (reachable) {
            Runnable release = pendingReleases.poll();
            if (release == null) {
                return;
            }
            release.run();
        }
    }

    private final class MemoryClaim implements Claim {
        private final MemoryEntry entry;

        MemoryClaim(MemoryEntry entry) {
            this.entry = entry;
        }

        @Override
        public void attemptAcquire(int tokenCount) {
            if (reachable) {
                table.attemptAcquire(entry, tokenCount, lease.toNanos());
            } else {
                entry.listener.onUnavailable(OUTAGE_MESSAGE);
            }
        }

        @Override
        public void renew() {
            if (reachable) {
                table.renew(entry, lease.toNanos());
            }
        }

        @Override
        public CompletableFuture<Void> reserve(long durationNanos) {
            if (!reachable) {
                return CompletableFuture.failedFuture(new LockUnavailableException(OUTAGE_MESSAGE));
            }
            return table.reserve(entry, durationNanos)
                    ? CompletableFuture.completedFuture(null)
                    : CompletableFuture.failedFuture(
                            new LockUnavailableException("the grant ended before its reservation"));
        }

        @Override
        public void release(long keepNanos, Runnable onComplete) {
            if (reachable) {
                table.release(entry, keepNanos);
            } else if (table.contains(entry)) {
                long keepUntilNanos = System.nanoTime() + keepNanos;
                table.removeWhenExpired(entry);
                pendingReleases.add(() -> table.release(entry, keepUntilNanos - System.nanoTime()));
                // The outage may have ended since the check.
                deliverPendingReleases();
            }
            entry.released.complete(null);
            onComplete.run();
        }
    }
}
