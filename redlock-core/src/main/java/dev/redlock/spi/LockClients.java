package dev.redlock.spi;

import dev.redlock.LockClient;
import dev.redlock.internal.client.DefaultLockClient;
import dev.redlock.internal.loop.CombiningLoop;
import dev.redlock.spi.support.ProcessIdentity;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;

/** Assembles a client from a store. */
public final class LockClients {
    private static final Duration MIN_LEASE = Duration.ofMillis(100);
    private static final Duration MAX_LEASE = Duration.ofHours(1);

    private LockClients() {}

    /**
     * Creates a store, starts it, and returns its client without waiting until it is ready. Closing the client closes
     * the store.
     */
    public static LockClient create(Function<StoreContext, ? extends LockStore> storeFactory) {
        return create(createContext(), storeFactory);
    }

    /** Like {@link #create(Function)}, in a context that no other client uses. */
    public static LockClient create(StoreContext context, Function<StoreContext, ? extends LockStore> storeFactory) {
        try {
            return new DefaultLockClient(storeFactory.apply(context), context);
        } catch (RuntimeException | Error e) {
            context.loop().close();
            throw e;
        }
    }

    /** Returns a production context for one client: a new event loop, the system's clocks and a secure random source. */
    public static StoreContext createContext() {
        return new StoreContext(
                new CombiningLoop(),
                () -> ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()),
                new SecureRandom(),
                ProcessIdentity.getName());
    }

    /** Returns the client once it is ready. If {@link LockClient#awaitReady()} throws, it closes the client. */
    public static LockClient awaitReadyOrClose(LockClient client) {
        try {
            client.awaitReady();
            return client;
        } catch (RuntimeException | Error e) {
            client.close();
            throw e;
        }
    }

    /** Returns the lease duration, or throws {@link IllegalArgumentException} if it is outside the supported range. */
    public static Duration checkLease(Duration lease) {
        if (lease.compareTo(MIN_LEASE) < 0 || lease.compareTo(MAX_LEASE) > 0) {
            throw new IllegalArgumentException("The lease must be between 100ms and 1h, but is " + lease
                    + ". Give it a unit, as in 10s. It need not cover the work, because held locks are renewed.");
        }
        return lease;
    }
}
