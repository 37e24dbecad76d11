package dev.redlock.store.etcd;

import static dev.redlock.store.etcd.EtcdKeys.toBytes;

import dev.redlock.spi.Capability;
import dev.redlock.spi.support.ClockDrift;
import dev.redlock.store.common.LeaseTiming;
import dev.redlock.store.common.SessionQueue;
import dev.redlock.store.common.TokenRange;
import io.etcd.jetcd.Watch;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.CmpTarget;
import io.etcd.jetcd.op.Op;
import io.etcd.jetcd.options.DeleteOption;
import io.etcd.jetcd.options.GetOption;
import io.etcd.jetcd.options.PutOption;
import io.etcd.jetcd.options.WatchOption;
import io.grpc.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/**
 * Stores entries at the {@link EtcdKeys}, attached to the {@link EtcdSession}. etcd's lock service does not fit: it has
 * no single attempt, no shared mode and no lock on several keys.
 */
final class EtcdSessionQueue implements SessionQueue {
    private static final Set<Capability> CAPABILITIES = Set.of(Capability.values());
    private static final GetOption PREFIX_RANGE =
            GetOption.builder().isPrefix(true).build();

    private final EtcdConnection connection;
    private final EtcdSession session;
    private final OrphanCleaner cleaner;
    private final Duration callTimeout;

    EtcdSessionQueue(EtcdConnection connection, Duration lease) {
        this.connection = connection;
        this.session = new EtcdSession(connection, lease);
        this.cleaner = new OrphanCleaner(connection);
        this.callTimeout = LeaseTiming.computeCallTimeout(lease);
    }

    @Override
    public Set<Capability> getCapabilities() {
        return CAPABILITIES;
    }

    @Override
    public Session sendHeartbeat() throws Exception {
        Session current = session.sendHeartbeat();
        cleaner.onHeartbeat(current.id());
        return current;
    }

    @Override
    public QueueSnapshot addEntries(List<EntryId> ids, String text, List<String> snapshotKeys) throws Exception {
        List<Op> operations = new ArrayList<>(createPuts(ids, text, session.requireLeaseId()));
        operations.addAll(createReads(snapshotKeys));
        cleaner.markLive(ids);
        try {
            return commitAndParse(snapshotKeys, operations);
        } catch (Exception e) {
            cleaner.recordFailedWrite();
            throw e;
        }
    }

    @Override
    public QueueSnapshot readSnapshot(List<String> keys) throws Exception {
        return commitAndParse(keys, createReads(keys));
    }

    @Override
    public boolean containsEntry(EntryId id) throws Exception {
        return awaitResponse(connection.getClient().getKVClient().get(EtcdKeys.getEntryKey(id)))
                        .getCount()
                > 0;
    }

    @Override
    public void removeEntries(List<EntryId> ids) throws Exception {
        cleaner.markRemoved(ids);
        List<String> keys = ids.stream().map(EntryId::key).toList();
        List<Op> deletes = ids.stream()
                .<Op>map(id -> Op.delete(EtcdKeys.getEntryKey(id), DeleteOption.DEFAULT))
                .toList();
        try {
            awaitResponse(connection.getBatcher().commit(keys, deletes));
        } catch (Exception e) {
            cleaner.recordFailedWrite();
            throw e;
        }
    }

    /** A reservation has an etcd lease of its own. Revoking that removes the entries, and rejects a delayed write. */
    @Override
    public Reservation addReservation(EntryId grantEntry, List<EntryId> ids, String text, Duration duration)
            throws Exception {
        long ttlSeconds = EtcdSession.roundUpToSeconds(Duration.ofNanos(ClockDrift.addMargin(duration.toNanos())));
        long leaseId = awaitResponse(connection.getClient().getLeaseClient().grant(ttlSeconds))
                .getID();
        Supplier<CompletableFuture<?>> revocation = () -> revokeLease(leaseId);
        boolean written;
        try {
            written = awaitResponse(connection
                            .getClient()
                            .getKVClient()
                            .txn()
                            .If(new Cmp(EtcdKeys.getEntryKey(grantEntry), Cmp.Op.GREATER, CmpTarget.createRevision(0)))
                            .Then(TransactionBatcher.nestOperations(
                                    createPuts(ids, EtcdKeys.RESERVATION_PREFIX + text, leaseId)))
                            .commit())
                    .isSucceeded();
        } catch (Exception e) {
            // Sent at once as well, because this client may close before its next heartbeat.
            var _ = revocation.get();
            cleaner.retryUntilConfirmed(revocation);
            throw e;
        }
        if (!written) {
            revokeOrRetryLater(revocation);
            throw new IllegalStateException("the grant ended before its reservation");
        }
        return () -> revokeOrRetryLater(revocation);
    }

    @Override
    public Runnable watchEntry(EntryId id, Runnable callback) throws Exception {
        // The server serves a watch from a past revision only every 100 ms. So this one starts at the current revision,
        // and its creation runs the callback, which covers an earlier deletion.
        WatchOption deletions =
                WatchOption.builder().withNoPut(true).withCreateNotify(true).build();
        // jetcd only half-closes a watch's stream, which both sides then retain. Cancelling its context ends it.
        Context.CancellableContext streamContext = Context.ROOT.withCancellation();
        Watch.Watcher watcher = streamContext.call(() -> connection
                .getClient()
                .getWatchClient()
                .watch(EtcdKeys.getEntryKey(id), deletions, _ -> Context.ROOT.run(callback)));
        return () -> {
            try (streamContext) {
                watcher.close();
            }
        };
    }

    @Override
    public void replaceTokenRange(TokenRange expected, long newStart) throws Exception {
        awaitResponse(connection
                .getClient()
                .getKVClient()
                .txn()
                .If(new Cmp(EtcdKeys.TOKEN_RANGE, Cmp.Op.EQUAL, CmpTarget.modRevision(expected.version())))
                .Then(Op.put(EtcdKeys.TOKEN_RANGE, toBytes(Long.toString(newStart)), PutOption.DEFAULT))
                .commit());
    }

    /** The session is left to expire: the client has released its locks, or cannot reach the servers. */
    @Override
    public void close() {
        connection.close();
    }

    private void revokeOrRetryLater(Supplier<CompletableFuture<?>> revocation) throws Exception {
        try {
            awaitResponse(revocation.get());
        } catch (Exception e) {
            cleaner.retryUntilConfirmed(revocation);
            throw e;
        }
    }

    private CompletableFuture<?> revokeLease(long leaseId) {
        return connection
                .getClient()
                .getLeaseClient()
                .revoke(leaseId)
                .thenApply(_ -> true)
                .exceptionallyCompose(failure -> EtcdErrors.isLeaseNotFound(failure)
                        ? CompletableFuture.completedFuture(false)
                        : CompletableFuture.failedFuture(failure));
    }

    private QueueSnapshot commitAndParse(List<String> keys, List<Op> operations) throws Exception {
        TransactionBatcher.Result result = awaitResponse(connection.getBatcher().commit(keys, operations));
        return EtcdKeys.parseSnapshot(result.keyValues(), result.revision());
    }

    private static List<Op> createPuts(List<EntryId> ids, String text, long leaseId) {
        PutOption option = PutOption.builder().withLeaseId(leaseId).build();
        return ids.stream()
                .<Op>map(id -> Op.put(EtcdKeys.getEntryKey(id), toBytes(text), option))
                .toList();
    }

    private static List<Op> createReads(List<String> keys) {
        List<Op> reads = new ArrayList<>();
        keys.forEach(key -> reads.add(Op.get(EtcdKeys.getQueuePrefix(key), PREFIX_RANGE)));
        reads.add(Op.get(EtcdKeys.TOKEN_RANGE, GetOption.DEFAULT));
        return reads;
    }

    private <T> T awaitResponse(Future<T> response) throws Exception {
        return EtcdSession.awaitResponse(response, callTimeout);
    }
}
