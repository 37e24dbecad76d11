package dev.redlock.internal.memory;

import dev.redlock.LockInspector.Holder;
import dev.redlock.spi.support.ConflictRule;
import dev.redlock.spi.support.ProcessIdentity;
import dev.redlock.spi.support.TokenRule;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The holders and waiters of each key. It has the role of the server, so several {@link MemoryStore}s may share one.
 * Listeners are called outside its monitor, because they may call back. They share its clock, so it needs no drift margin.
 */
public final class InMemoryLockTable {
    private final Map<String, Set<MemoryEntry>> entriesByKey = new HashMap<>();
    private long maxIssuedToken;

    /** Returns how many keys have a holder or a waiter. */
    public synchronized int countKeys() {
        return entriesByKey.size();
    }

    /**
     * Makes the current holders of a key lose their leases.
     *
     * @return for each such grant, a future that completes once its client has released it
     */
    public List<CompletableFuture<Void>> revoke(String key) {
        long nowNanos = System.nanoTime();
        List<MemoryEntry> holders;
        synchronized (this) {
            holders = getEntries(key).stream()
                    .filter(entry -> entry.isHeldAt(nowNanos) && !entry.released.isDone())
                    .toList();
            holders.forEach(entry -> entry.revoked = true);
        }
        holders.forEach(entry -> entry.listener.onDeadlineChanged(nowNanos - 1));
        return holders.stream().map(entry -> entry.released).toList();
    }

    /** Removes what remains of released grants: a reservation, or a grant whose release an outage has delayed. */
    public void purgeReleased() {
        List<MemoryEntry> releasedEntries;
        synchronized (this) {
            releasedEntries = entriesByKey.values().stream()
                    .flatMap(Set::stream)
                    .filter(entry -> entry.released.isDone())
                    .distinct()
                    .toList();
        }
        releasedEntries.forEach(entry -> release(entry, 0));
    }

    void attemptAcquire(MemoryEntry entry, int tokenCount, long leaseNanos) {
        Runnable notification;
        synchronized (this) {
            long nowNanos = System.nanoTime();
            List<String> keys = entry.request.keys();
            keys.forEach(key -> purgeExpired(key, nowNanos));
            entry.leaseDeadlineNanos = nowNanos + leaseNanos;
            OptionalInt busyIndex = findFirstBusyKey(entry);
            if (busyIndex.isEmpty()) {
                enqueueOnFirstKeys(entry, keys.size());
                notification = grantEntry(entry, tokenCount);
            } else {
                enqueueOnFirstKeys(entry, entry.queues() ? busyIndex.getAsInt() + 1 : 0);
                boolean held = ConflictRule.findBlockers(entry, getEntries(keys.get(busyIndex.getAsInt())))
                        .anyMatch(MemoryEntry::holding);
                notification =
                        () -> entry.listener.onBusy((held ? "held by " : "queued behind ") + ProcessIdentity.getName());
            }
        }
        notification.run();
    }

    void renew(MemoryEntry entry, long leaseNanos) {
        long deadlineNanos;
        synchronized (this) {
            long nowNanos = System.nanoTime();
            if (entry.isExtensibleAt(nowNanos)) {
                entry.leaseDeadlineNanos = nowNanos + leaseNanos;
                deadlineNanos = entry.leaseDeadlineNanos;
            } else {
                deadlineNanos = nowNanos - 1;
            }
        }
        entry.listener.onDeadlineChanged(deadlineNanos);
    }

    /** Replaces the entry's reservation. Returns false, without a change, if its grant has ended. */
    synchronized boolean reserve(MemoryEntry entry, long durationNanos) {
        long nowNanos = System.nanoTime();
        boolean granted = entry.isExtensibleAt(nowNanos);
        if (granted) {
            entry.reservationDeadlineNanos = nowNanos + durationNanos;
        }
        return granted;
    }

    void release(MemoryEntry entry, long keepNanos) {
        synchronized (this) {
            long nowNanos = System.nanoTime();
            entry.reservationDeadlineNanos = entry.isExtensibleAt(nowNanos) ? nowNanos + keepNanos : nowNanos;
            entry.leaseDeadlineNanos = nowNanos;
        }
        removeWhenExpired(entry);
    }

    synchronized boolean contains(MemoryEntry entry) {
        return getEntries(entry.request.keys().getFirst()).contains(entry);
    }

    /** Removes a released entry as soon as it has expired, and wakes the waiters that can then be granted. */
    void removeWhenExpired(MemoryEntry entry) {
        Set<MemoryEntry> waiters = new LinkedHashSet<>();
        synchronized (this) {
            long nowNanos = System.nanoTime();
            long remainingNanos = entry.getRemainingNanos(nowNanos);
            if (remainingNanos > 0) {
                if (contains(entry)) {
                    CompletableFuture.delayedExecutor(remainingNanos, TimeUnit.NANOSECONDS)
                            .execute(() -> removeWhenExpired(entry));
                }
                return;
            }
            for (String key : entry.request.keys()) {
                purgeExpired(key, nowNanos);
                waiters.addAll(getEntries(key));
            }
            waiters.removeIf(
                    waiter -> waiter.holding() || findFirstBusyKey(waiter).isPresent());
        }
        waiters.forEach(waiter -> waiter.listener.onWakeUp());
    }

    synchronized List<Holder> findHolders(String key) {
        long nowNanos = System.nanoTime();
        return getEntries(key).stream()
                .filter(entry -> entry.isHeldAt(nowNanos))
                .map(entry -> new Holder(ProcessIdentity.getName(), entry.grantedAt, entry.token, entry.shared()))
                .toList();
    }

    /** Returns the notification of the entry's listener. */
    private Runnable grantEntry(MemoryEntry entry, int requestedTokenCount) {
        Instant now = Instant.now();
        entry.grantedAt = now;
        long deadlineNanos = entry.leaseDeadlineNanos;
        if (entry.shared()) {
            return () -> entry.listener.onGranted(0, requestedTokenCount, deadlineNanos);
        }
        long clockMicros = ChronoUnit.MICROS.between(Instant.EPOCH, now);
        long firstToken = TokenRule.computeFirstToken(maxIssuedToken, clockMicros);
        int tokenCount = TokenRule.computeBlockSize(firstToken, requestedTokenCount, clockMicros, 0);
        entry.token = firstToken;
        maxIssuedToken = firstToken + tokenCount - 1;
        return () -> entry.listener.onGranted(firstToken, tokenCount, deadlineNanos);
    }

    /** Adds the entry to its first {@code keyCount} keys, and removes it from the others. */
    private void enqueueOnFirstKeys(MemoryEntry entry, int keyCount) {
        List<String> keys = entry.request.keys();
        for (String key : keys.subList(0, keyCount)) {
            entriesByKey.computeIfAbsent(key, _ -> new LinkedHashSet<>()).add(entry);
        }
        for (String key : keys.subList(keyCount, keys.size())) {
            entriesByKey.computeIfPresent(
                    key, (_, entries) -> entries.remove(entry) && entries.isEmpty() ? null : entries);
        }
    }

    private void purgeExpired(String key, long nowNanos) {
        entriesByKey.computeIfPresent(key, (_, entries) -> {
            entries.removeIf(entry -> entry.getRemainingNanos(nowNanos) <= 0);
            return entries.isEmpty() ? null : entries;
        });
    }

    private OptionalInt findFirstBusyKey(MemoryEntry entry) {
        return ConflictRule.findFirstBusyKey(entry, entry.request.keys(), this::getEntries);
    }

    private Set<MemoryEntry> getEntries(String key) {
        return entriesByKey.getOrDefault(key, Set.of());
    }
}
