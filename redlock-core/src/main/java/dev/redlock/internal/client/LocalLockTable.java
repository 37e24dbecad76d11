package dev.redlock.internal.client;

import dev.redlock.LockInspector;
import dev.redlock.internal.client.AcquireResult.Failure;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All wait queues of one client. It holds waiters back until the store is ready. Only loop tasks use it. */
final class LocalLockTable {
    private final ClientServices services;
    private final Map<QueueKey, LocalWaitQueue> queues = new HashMap<>();
    private final Set<Waiter> waitersBeforeReady = new LinkedHashSet<>();
    private boolean ready;

    /** Set once the store has failed to start or the client is closed. Every later waiter fails with it. */
    private @Nullable Failure permanentFailure;

    LocalLockTable(ClientServices services) {
        this.services = services;
    }

    void addWaiter(Waiter waiter) {
        if (permanentFailure != null) {
            waiter.completeAfterDrain(services.loop(), permanentFailure);
        } else if (ready) {
            queues.computeIfAbsent(QueueKey.of(waiter.spec), this::createQueue).addWaiter(waiter);
        } else {
            waitersBeforeReady.add(waiter);
            services.counters().waiters.incrementAndGet();
        }
    }

    private LocalWaitQueue createQueue(QueueKey key) {
        return new LocalWaitQueue(services, key.keys(), queue -> queues.remove(key, queue));
    }

    /** Removes the waiter, or discards the lease that was issued to it. */
    void cancelWaiter(Waiter waiter) {
        LocalWaitQueue queue = queues.get(QueueKey.of(waiter.spec));
        if (waiter.lease != null) {
            waiter.lease.discard();
        } else if (waitersBeforeReady.remove(waiter)) {
            services.counters().waiters.decrementAndGet();
        } else if (queue != null) {
            queue.cancelWaiter(waiter);
        }
    }

    void onStoreReady() {
        ready = true;
        readmitWaiters();
    }

    void onStoreFailed(Failure failure) {
        if (permanentFailure == null) {
            permanentFailure = failure;
        }
        readmitWaiters();
    }

    /** Fails all waiters, and invalidates and releases all leases. */
    void close() {
        permanentFailure = Failure.ofClosedClient();
        readmitWaiters();
        List.copyOf(queues.values()).forEach(LocalWaitQueue::close);
        services.watchdog().stop();
    }

    private void readmitWaiters() {
        services.counters().waiters.addAndGet(-waitersBeforeReady.size());
        for (Waiter waiter : waitersBeforeReady) {
            waiter.sinceNanos = services.loop().nanoTime();
            addWaiter(waiter);
        }
        waitersBeforeReady.clear();
    }

    List<LockInspector.LocalLock> listLocks(int limit) {
        return queues.values().stream()
                .limit(limit)
                .map(LocalWaitQueue::createSnapshot)
                .toList();
    }

    /**
     * Selects a waiter's queue. Fair readers have their own: a writer behind one would have no entry in the store's queue
     * when that reader is granted, and later readers of other clients would pass it.
     *
     * <p>Comparable, so that keys with colliding hash codes cannot make lookups linear.
     */
    private record QueueKey(List<String> keys, boolean fairReaders) implements Comparable<QueueKey> {
        static QueueKey of(LockSpec spec) {
            return new QueueKey(spec.keys(), spec.fair() && spec.isShared());
        }

        @Override
        public int compareTo(QueueKey other) {
            int order = Integer.compare(keys.size(), other.keys.size());
            for (int i = 0; order == 0 && i < keys.size(); i++) {
                order = keys.get(i).compareTo(other.keys.get(i));
            }
            return order != 0 ? order : Boolean.compare(fairReaders, other.fairReaders);
        }
    }
}
