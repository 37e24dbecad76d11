package dev.redlock.spring;

import dev.redlock.Lease;
import org.jspecify.annotations.Nullable;

/**
 * The lease of the {@link DistributedLock} method that this thread is running. Code that continues on another thread
 * should be handed the lease. A Reactor pipeline also finds it in its context, under {@code Lease.class}.
 */
public final class CurrentLease {
    private static final ThreadLocal<@Nullable Lease> INNERMOST = new ThreadLocal<>();

    private CurrentLease() {}

    /**
     * The innermost lease. The annotation closes it.
     *
     * @throws IllegalStateException outside a locked method
     */
    public static Lease get() {
        Lease lease = INNERMOST.get();
        if (lease == null) {
            throw new IllegalStateException("This thread is not running a @DistributedLock method. Call the method"
                    + " through its Spring bean, and read the lease before handing work to another thread.");
        }
        return lease;
    }

    /** Makes a lease this thread's current one until the scope is closed, as a unit test without Spring needs to. */
    public static Scope open(Lease lease) {
        Lease outer = INNERMOST.get();
        INNERMOST.set(lease);
        return () -> INNERMOST.set(outer);
    }

    /** The time for which a lease is the current one. Closing it does not close the lease. */
    public interface Scope extends AutoCloseable {
        @Override
        void close();
    }
}
