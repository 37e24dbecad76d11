package dev.redlock.contract;

import dev.redlock.LockClient;
import dev.redlock.internal.memory.InMemoryLockTable;
import dev.redlock.internal.memory.MemoryStore;
import dev.redlock.spi.Claim;
import dev.redlock.spi.ClaimRequest;
import dev.redlock.spi.LockClients;
import dev.redlock.spi.LockStore;
import dev.redlock.spi.support.DaemonThreadFactory;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

final class MemoryUnderTest implements StoreUnderTest {
    private final InMemoryLockTable table = new InMemoryLockTable();

    @Override
    public Duration lease() {
        return StoreUnderTest.chooseLease(Duration.ofSeconds(3));
    }

    @Override
    public LockClient connect() {
        return LockClients.create(_ -> new MemoryStore(table, lease()));
    }

    @Override
    public PartitionableClient connectPartitionable() {
        return new PartitionableMemoryClient(new MemoryStore(table, lease()));
    }

    @Override
    public long countRecords() {
        return table.countKeys();
    }

    @Override
    public void close() {}

    /** There is no network to slow down, so this delays the store's callbacks. */
    private static final class PartitionableMemoryClient implements PartitionableClient {
        private static final ScheduledExecutorService DELAY_TIMER =
                Executors.newSingleThreadScheduledExecutor(new DaemonThreadFactory("delay"));

        private final MemoryStore store;
        private final LockClient client;
        private volatile Duration delay = Duration.ZERO;

        PartitionableMemoryClient(MemoryStore store) {
            this.store = store;
            client = LockClients.create(_ -> createProxy(
                    LockStore.class,
                    (_, method, arguments) -> method.getName().equals("createClaim")
                            ? store.createClaim(
                                    (ClaimRequest) arguments[0], createDelayedListener((Claim.Listener) arguments[1]))
                            : method.invoke(store, arguments)));
        }

        private Claim.Listener createDelayedListener(Claim.Listener listener) {
            return createProxy(Claim.Listener.class, (_, method, arguments) -> {
                if (delay.isZero()) {
                    return method.invoke(listener, arguments);
                }
                var _ = DELAY_TIMER.schedule(
                        () -> method.invoke(listener, arguments), delay.toNanos(), TimeUnit.NANOSECONDS);
                return null;
            });
        }

        private static <T> T createProxy(Class<T> type, InvocationHandler handler) {
            return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
        }

        @Override
        public LockClient client() {
            return client;
        }

        @Override
        public void cut() {
            store.setReachable(false);
        }

        @Override
        public void delay(Duration roundTrip) {
            delay = roundTrip;
        }

        @Override
        public void heal() {
            delay = Duration.ZERO;
            store.setReachable(true);
        }

        @Override
        public void close() {
            client.close();
        }
    }
}
