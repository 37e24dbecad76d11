package dev.redlock.internal.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread's granted lease, which is released when the last reentrant lease that uses it is closed. It lists its users
 * instead of counting them, so that a removal is idempotent and the watchdog can finish one that an {@link Error} aborted.
 */
final class RefCountedLease {
    private static final Logger log = LoggerFactory.getLogger(RefCountedLease.class);

    final GrantedLease lease;

    private final Thread owner = Thread.currentThread();
    private final Map<String, RefCountedLease> ownerLeasesByKey;

    /** Guarded by its own monitor. Once empty, it stays empty. */
    private final List<AbstractLease> users = new ArrayList<>(2);

    RefCountedLease(GrantedLease lease, AbstractLease firstUser, Map<String, RefCountedLease> ownerLeasesByKey) {
        this.lease = lease;
        this.ownerLeasesByKey = ownerLeasesByKey;
        users.add(firstUser);
    }

    /** Lets the owner's later acquires join this lease. */
    void register() {
        lease.setPeriodicCheck(new Runnable() {
            @Override
            public void run() {
                checkUsers();
            }
        });
        for (String key : lease.spec.keys()) {
            ownerLeasesByKey.put(key, this);
        }
    }

    /** Returns false if the last user has been removed. */
    boolean addUser(AbstractLease user) {
        synchronized (users) {
            return !users.isEmpty() && users.add(user);
        }
    }

    /** Returns the future of the release if no user is left, and otherwise a completed one. */
    CompletableFuture<Void> removeUser(AbstractLease user) {
        synchronized (users) {
            int index = users.lastIndexOf(user);
            if (index >= 0) {
                users.remove(index);
            }
        }
        return releaseIfUnused();
    }

    private CompletableFuture<Void> releaseIfUnused() {
        synchronized (users) {
            if (!users.isEmpty()) {
                return CompletableFuture.completedFuture(null);
            }
        }
        lease.closeRequested = true;
        for (String key : lease.spec.keys()) {
            ownerLeasesByKey.remove(key, this);
        }
        return lease.startRelease();
    }

    private void checkUsers() {
        synchronized (users) {
            users.removeIf(user -> user.closeRequested);
        }
        var _ = releaseIfUnused();
        if (!owner.isAlive() && lease.isValid()) {
            log.warn(
                    "Thread '{}' ended while holding lock {}; releasing it",
                    owner.getName(),
                    LockKeys.formatKeys(lease.spec.keys()));
            lease.markLost("its thread ended without unlocking");
        }
    }
}
