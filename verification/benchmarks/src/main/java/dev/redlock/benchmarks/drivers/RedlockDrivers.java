package dev.redlock.benchmarks.drivers;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.NamedLock;
import dev.redlock.Redlock;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;

/** Redlock's API, with default settings. */
public final class RedlockDrivers {
    public static final Duration WAIT_TIMEOUT = Duration.ofSeconds(60);

    public static final LockImplementation LOCK = createBlockingImplementation("Redlock API", LockClient::lock);
    public static final LockImplementation FAIR = createBlockingImplementation(
            "Redlock fair lock", (client, key) -> client.lock(key).fair());
    public static final LockImplementation SHARED = createBlockingImplementation(
            "Redlock shared lock", (client, key) -> client.lock(key).shared());
    public static final LockImplementation TEN_KEYS = createMultiKeyImplementation(10);
    public static final LockImplementation THOUSAND_KEYS = createMultiKeyImplementation(1000);

    /** Locks the cycle's key together with one key that all cycles have in common. */
    public static final LockImplementation OVERLAPPING_KEYS = createBlockingImplementation(
            "Redlock with 2 keys", (client, key) -> client.lock(List.of("account:0", "account:" + key)));

    public static final LockImplementation TRY = new LockImplementation(
            "Redlock tryAcquire",
            true,
            nodes -> createDriver(
                    connect(nodes),
                    (client, key) -> client.lock(key).tryAcquire().orElseThrow()));

    public static final LockImplementation ASYNC = new LockImplementation("Redlock async", true, nodes -> {
        LockClient client = connect(nodes);
        return new LockDriver(
                (key, body) -> client.lock(key)
                        .acquireAsync(WAIT_TIMEOUT)
                        .thenCompose(lease -> {
                            body.run();
                            return lease.closeAsync();
                        })
                        .join(),
                client::close,
                client.inspector());
    });

    private RedlockDrivers() {}

    /** Skips the recovery wait, because the servers are new and have never held a lock. */
    public static LockClient connect(List<String> nodes) {
        return Redlock.builder().nodes(nodes).skipRecoveryWait(true).build();
    }

    private static LockImplementation createMultiKeyImplementation(int size) {
        return createBlockingImplementation(
                "Redlock with " + size + " keys", (client, key) -> client.lock(LockDriver.createKeySet(key, size)));
    }

    private static LockImplementation createBlockingImplementation(
            String name, BiFunction<LockClient, String, NamedLock> lock) {
        return new LockImplementation(
                name,
                true,
                nodes -> createDriver(
                        connect(nodes), (client, key) -> lock.apply(client, key).acquire(WAIT_TIMEOUT)));
    }

    static LockDriver createDriver(LockClient client, BiFunction<LockClient, String, Lease> acquire) {
        return new LockDriver(
                (key, body) -> {
                    try (Lease _ = acquire.apply(client, key)) {
                        body.run();
                    }
                },
                client::close,
                client.inspector());
    }
}
