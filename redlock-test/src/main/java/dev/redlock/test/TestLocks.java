package dev.redlock.test;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.internal.memory.InMemoryLockTable;
import dev.redlock.internal.memory.MemoryStore;
import dev.redlock.spi.LockClients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * In-memory locks, with fault injection. A key is the one that the application locks, without {@code
 * redlock.key-prefix}: {@code order:7} for {@code @DistributedLock(name = "order", key = "#id")}. With several clients,
 * each has a store of its own, and every method here acts on all of them.
 */
public final class TestLocks implements AutoCloseable {
    private final Duration lease;
    private final List<Store> stores = new CopyOnWriteArrayList<>();
    private final Set<Fault> faults = ConcurrentHashMap.newKeySet();
    private int outageCount;

    /** The next client's store. It exists already, so that a fault also reaches a client that is created lazily. */
    private Store nextStore;

    /** A fault that lasts until it is closed, or until {@link #reset()}. */
    public interface Fault extends AutoCloseable {
        @Override
        void close();
    }

    private record Store(InMemoryLockTable table, MemoryStore connection, LockClient client, LockClient otherClient) {}

    public TestLocks() {
        this(Duration.ofSeconds(10));
    }

    /** The lease is how long a holder survives an {@link #outage()}. */
    public TestLocks(Duration lease) {
        this.lease = LockClients.checkLease(lease);
        nextStore = addStore();
    }

    /** Creates a client for the code under test, on a store of its own. */
    public synchronized LockClient newClient() {
        LockClient client = nextStore.client();
        nextStore = addStore();
        return client;
    }

    /**
     * Holds the key as another process would, so that the application finds it busy.
     *
     * @throws IllegalStateException if the key is held already
     */
    public Fault holdElsewhere(String key) {
        List<Lease> leases = new ArrayList<>();
        Fault hold = registerFault(() -> leases.forEach(Lease::close));
        for (Store store : stores) {
            leases.add(store.otherClient().lock(key).tryAcquire().orElseThrow(() -> {
                hold.close();
                return new IllegalStateException("'" + key + "' is held already, so nobody else can take it.");
            }));
        }
        return hold;
    }

    /**
     * Revokes the key from its holders, as a long pause would. When this returns, their leases are invalid and the key is
     * free.
     *
     * @throws IllegalStateException if nobody holds the key
     */
    public void loseLease(String key) {
        List<CompletableFuture<Void>> losses = stores.stream()
                .flatMap(store -> store.table().revoke(key).stream())
                .toList();
        if (losses.isEmpty()) {
            throw new IllegalStateException("Nobody holds '" + key + "'. The application holds or waits for "
                    + stores.stream()
                            .flatMap(store -> store.client().inspector().localLocks(10).stream())
                            .flatMap(lock -> lock.keys().stream())
                            .toList()
                    + ".");
        }
        losses.forEach(CompletableFuture::join);
    }

    /** Makes the store unreachable: acquiring fails, and open leases are lost when they expire. */
    public Fault outage() {
        updateOutageCount(1);
        return registerFault(() -> updateOutageCount(-1));
    }

    /** Whether anyone holds the key, if only for its {@code holdAtLeast}. */
    public boolean isHeld(String key) {
        return stores.stream()
                .anyMatch(store -> !store.otherClient().inspector().holders(key).isEmpty());
    }

    /** Ends all faults, and what is left of each {@code holdAtLeast}. The application's open leases stay. */
    public void reset() {
        faults.forEach(Fault::close);
        stores.forEach(store -> store.table().purgeReleased());
    }

    /** Closes the clients. */
    @Override
    public void close() {
        reset();
        for (Store store : stores) {
            store.client().close();
            store.otherClient().close();
        }
    }

    private Store addStore() {
        InMemoryLockTable table = new InMemoryLockTable();
        MemoryStore connection = new MemoryStore(table, lease);
        connection.setReachable(outageCount == 0);
        Store store = new Store(
                table,
                connection,
                LockClients.create(_ -> connection),
                LockClients.create(_ -> new MemoryStore(table, lease)));
        stores.add(store);
        return store;
    }

    private synchronized void updateOutageCount(int delta) {
        outageCount += delta;
        stores.forEach(store -> store.connection().setReachable(outageCount == 0));
    }

    private Fault registerFault(Runnable recovery) {
        Fault fault = new Fault() {
            @Override
            public void close() {
                if (faults.remove(this)) {
                    recovery.run();
                }
            }
        };
        faults.add(fault);
        return fault;
    }
}
