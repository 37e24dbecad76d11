package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockInspector.LocalLock;
import dev.redlock.NamedLock;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** What the cases share. They run at the same time on the same clients, each on keys of its own. */
interface ContractSupport {
    int CLIENT_COUNT = 4;

    StoreUnderTest store();

    /** One of the shared clients; the index wraps around. */
    LockClient getClient(int index);

    default LockClient getClientA() {
        return getClient(0);
    }

    default LockClient getClientB() {
        return getClient(1);
    }

    default LockClient getClientC() {
        return getClient(2);
    }

    default String createKey() {
        return "case:" + UUID.randomUUID();
    }

    /** Returns a partitionable client that has connected. */
    default PartitionableClient connectPartitionable() {
        PartitionableClient remote = store().connectPartitionable();
        acquireAndRelease(remote.client().lock(createKey()));
        return remote;
    }

    /** Acquires and releases the lock, and returns its token. */
    default long acquireAndRelease(NamedLock lock) {
        try (Lease lease = lock.acquire(TIMEOUT)) {
            return lease.fencingToken();
        }
    }

    default boolean isFree(NamedLock lock) {
        Optional<Lease> lease = lock.tryAcquire();
        lease.ifPresent(Lease::close);
        return lease.isPresent();
    }

    default void assertFree(NamedLock lock) {
        assertThat(isFree(lock)).as("the lock is free").isTrue();
    }

    default void assertBusy(NamedLock lock) {
        assertThat(isFree(lock)).as("the lock is free").isFalse();
    }

    /** Starts a waiter, and returns once it is enqueued in the store. */
    default <T> T enqueueWaiter(LockClient client, String key, Supplier<T> startWaiter) {
        int before = countWaiters(client, key);
        T waiter = startWaiter.get();
        awaitCondition().until(() -> countWaiters(client, key) > before);
        // The waiter's first attempt was sent before these round trips, so it has arrived when they end.
        acquireAndRelease(client.lock(createKey()));
        acquireAndRelease(client.lock(createKey()));
        return waiter;
    }

    default int countWaiters(LockClient client, String key) {
        return client.inspector().localLocks(Integer.MAX_VALUE).stream()
                .filter(lock -> lock.keys().contains(key))
                .mapToInt(LocalLock::waiters)
                .sum();
    }
}
