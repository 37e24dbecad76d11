package dev.redlock.store.common;

import dev.redlock.LockClient;
import dev.redlock.spi.LockClients;
import dev.redlock.spi.StoreContext;
import java.time.Duration;
import java.util.Objects;

/**
 * The settings that all stores have.
 *
 * @param <B> the store's own builder
 */
public abstract class StoreBuilder<B extends StoreBuilder<B>> {
    private final String storeName;
    private Duration lease = Duration.ofSeconds(10);
    private String keyPrefix = "lock:";

    protected StoreBuilder(String storeName) {
        this.storeName = storeName;
    }

    /** How long a lock outlives a holder that has stopped renewing it. The default is 10 seconds. */
    public final B lease(Duration lease) {
        this.lease = LockClients.checkLease(lease);
        return self();
    }

    /** Text put before every key. The default is {@code lock:}. */
    public final B keyPrefix(String keyPrefix) {
        this.keyPrefix = Objects.requireNonNull(keyPrefix, "keyPrefix");
        return self();
    }

    /**
     * Connects. If the store is down, the client is still built, and reports an outage until the store is up.
     *
     * @throws IllegalArgumentException if the settings are incomplete or contradictory, or the servers reject them
     */
    public final LockClient build() {
        return LockClients.awaitReadyOrClose(LockClients.create(
                context -> new BlockingStore(context, storeName, connect(context, lease), lease, keyPrefix)));
    }

    protected abstract BlockingBackend connect(StoreContext context, Duration lease);

    protected abstract B self();
}
