package dev.redlock;

import java.util.Collection;

/** The entry to one store's locks. It is thread-safe; an application needs one. */
public interface LockClient extends AutoCloseable {

    /**
     * Names a lock, without any I/O.
     *
     * @throws IllegalArgumentException if the key is blank, reserved or over 1,024 bytes of UTF-8
     */
    NamedLock lock(String key);

    /**
     * Names a lock that takes all of the keys or none. Order and duplicates do not matter.
     *
     * @throws IllegalArgumentException if a key is refused, or there are none or over 1,000
     * @throws UnsupportedOperationException if the store cannot lock several keys
     */
    NamedLock lock(Collection<String> keys);

    /**
     * Blocks until the client can grant locks, or its store has proved to be down. A client from {@code build()} is
     * ready already. An acquire made earlier waits as well, and its timeout starts when the client is ready.
     *
     * @throws IllegalArgumentException if a setting is wrong
     * @throws LockUnavailableException if the client is closed before it is ready
     * @throws LockException if the thread is interrupted; its flag stays set
     */
    default void awaitReady() {}

    /** A read-only view for health checks, meters and operators. */
    LockInspector inspector();

    /** Fails all waiters, loses and releases all open leases, then closes the connections. */
    @Override
    void close();
}
