package dev.redlock.store.etcd;

import dev.redlock.store.common.SessionQueue.EntryId;
import io.etcd.jetcd.options.LeaseOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Removes what failed calls have left in etcd. The session does not expire while its client runs, so nothing else would. */
final class OrphanCleaner {
    private static final long NO_FAILED_WRITE = -1;

    private final EtcdConnection connection;
    private final Set<EntryId> liveEntries = ConcurrentHashMap.newKeySet();
    private final Set<Supplier<CompletableFuture<?>>> pendingRevocations = ConcurrentHashMap.newKeySet();
    private final AtomicLong heartbeatsSinceFailedWrite = new AtomicLong(NO_FAILED_WRITE);

    OrphanCleaner(EtcdConnection connection) {
        this.connection = connection;
    }

    /** Must precede the write of the entries. */
    void markLive(List<EntryId> ids) {
        liveEntries.addAll(ids);
    }

    void markRemoved(List<EntryId> ids) {
        ids.forEach(liveEntries::remove);
    }

    /** A failed delete leaves orphans. So does a failed put that is applied after the delete of its entries. */
    void recordFailedWrite() {
        heartbeatsSinceFailedWrite.set(0);
    }

    /** Repeats the revocation of a lease after each heartbeat, until it succeeds. */
    void retryUntilConfirmed(Supplier<CompletableFuture<?>> revocation) {
        pendingRevocations.add(revocation);
    }

    /** Starts the work that is due. It does not block, because the grants' new deadline must not wait for it. */
    void onHeartbeat(long leaseId) {
        for (Supplier<CompletableFuture<?>> revocation : pendingRevocations) {
            var _ = revocation.get().thenRun(() -> pendingRevocations.remove(revocation));
        }
        // A scan lists all entries of the session, so the interval between scans doubles.
        long heartbeatCount =
                heartbeatsSinceFailedWrite.updateAndGet(count -> count == NO_FAILED_WRITE ? count : count + 1);
        if (Long.bitCount(heartbeatCount) == 1) {
            scanSession(leaseId);
        }
    }

    private void scanSession(long leaseId) {
        var _ = connection
                .getClient()
                .getLeaseClient()
                .timeToLive(leaseId, LeaseOption.builder().withAttachedKeys().build())
                .thenAccept(response -> response.getKeys().stream()
                        .map(EtcdKeys::parseEntryKey)
                        .filter(id -> !liveEntries.contains(id))
                        .forEach(this::deleteOrphan));
    }

    private void deleteOrphan(EntryId id) {
        var _ = connection.getClient().getKVClient().delete(EtcdKeys.getEntryKey(id));
    }
}
