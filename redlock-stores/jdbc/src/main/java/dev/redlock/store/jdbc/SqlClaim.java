package dev.redlock.store.jdbc;

import dev.redlock.spi.Claim;
import dev.redlock.spi.support.ConflictRule;
import dev.redlock.spi.support.TokenRule;
import dev.redlock.store.common.AttemptResult;
import dev.redlock.store.common.BlockingClaim;
import dev.redlock.store.common.HashedClaimRequest;
import dev.redlock.store.common.LeaseTiming;
import dev.redlock.store.jdbc.ClaimRow.State;
import dev.redlock.store.jdbc.ClaimTable.RowSet;
import dev.redlock.store.jdbc.ClaimTable.RowValues;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One claim in the table. It first commits HOLDING rows and then reads; it is granted if no conflicting row blocks it.
 * Of two claims that do this concurrently, at least one sees the other, and the one that was enqueued later backs off.
 * The same read shows whether its token is above all earlier ones.
 */
final class SqlClaim implements BlockingClaim {
    private static final int MAX_ROUNDS = 16;
    private static final long MIN_POLL_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long MAX_POLL_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Services services;
    private final HashedClaimRequest request;
    private final Claim.Listener listener;
    private final AtomicInteger callCount = new AtomicInteger();

    /** After a failed write the claim moves to new rows, because that write could still reach the old ones. */
    private int generation;

    /** The rows of the last write, if it has succeeded. */
    private volatile @Nullable RowSet rows;

    private boolean waiting;
    private boolean mayBeReserved;
    private long writtenAtNanos;
    private long readDurationNanos;
    private long maxObservedEnqueuedAt;
    private List<String> lastBlockerIds = List.of();
    private long blockersChangedAtNanos;

    /** What the claims of one client share. */
    record Services(
            ClaimTable table,
            LeaseExpiryTracker expiryTracker,
            RenewalBatcher renewalBatcher,
            ReleaseSender releaseSender,
            Duration lease,
            LongSupplier wallClockMicros) {}

    SqlClaim(Services services, HashedClaimRequest request, Claim.Listener listener) {
        this.services = services;
        this.request = request;
        this.listener = listener;
    }

    @Override
    public AttemptResult attempt(int tokenCount) throws SQLException, InterruptedException {
        // A waiter has to write a row in any case, so it saves a round trip by assuming that the keys are free.
        boolean optimistic = callCount.incrementAndGet() == 1 && request.queues();
        KeySnapshot snapshot = optimistic ? KeySnapshot.create(request, List.of()) : readSnapshot();
        for (int round = 0; round < MAX_ROUNDS && snapshot.blockers().isEmpty(); round++) {
            RowValues values = proposeTokens(snapshot.maxToken(), tokenCount);
            write(request.keys(), values);
            snapshot = optimistic && round == 0 ? readSnapshot() : readSnapshotAfterBackOff();
            long deadlineNanos = LeaseTiming.computeDeadlineNanos(writtenAtNanos, services.lease());
            if (snapshot.blockers().isEmpty()
                    && (request.shared() || values.firstToken() > snapshot.maxToken())
                    && deadlineNanos - System.nanoTime() > 0) {
                int allocatedCount = Math.toIntExact(values.lastToken() - values.firstToken() + 1);
                return new AttemptResult.Granted(values.firstToken(), allocatedCount, deadlineNanos);
            }
        }
        return enqueueOrWithdraw(snapshot);
    }

    @Override
    public long getMaxObservedEnqueuedAt() {
        return maxObservedEnqueuedAt;
    }

    @Override
    public void renew() {
        RowSet granted = rows;
        if (granted != null) {
            services.renewalBatcher().submit(granted, listener);
        }
    }

    @Override
    public void reserve(long durationNanos) throws SQLException {
        mayBeReserved = true;
        RowSet granted = rows;
        if (granted == null || !services.table().reserve(granted, durationNanos)) {
            throw new SQLException("The lease ended before its reservation was written");
        }
    }

    @Override
    public void release(long retentionNanos) throws SQLException {
        callCount.incrementAndGet();
        rows = null;
        if (generation > 0) {
            services.releaseSender().release(request, generation, retentionNanos, mayBeReserved);
        }
    }

    private RowValues proposeTokens(long maxToken, int requestedCount) {
        if (request.shared()) {
            return new RowValues(State.HOLDING, 0, 0);
        }
        long clockMicros = services.wallClockMicros().getAsLong();
        long firstToken = TokenRule.computeFirstToken(maxToken, clockMicros);
        int count = TokenRule.computeBlockSize(firstToken, requestedCount, clockMicros, readDurationNanos);
        return new RowValues(State.HOLDING, firstToken, firstToken + count - 1);
    }

    /** A later claim that has seen this one backs off at once. One that stays has been granted. */
    private KeySnapshot readSnapshotAfterBackOff() throws SQLException, InterruptedException {
        long deadlineNanos = System.nanoTime()
                + LeaseTiming.computeCallTimeout(services.lease()).toNanos() / 5;
        for (long delayMillis = 1; ; delayMillis = Math.min(2 * delayMillis, 32)) {
            KeySnapshot snapshot = readSnapshot();
            boolean allMayBackOff = snapshot.blockers().stream()
                    .allMatch(row -> row.state() == State.HOLDING && ConflictRule.precedes(request, row));
            if (snapshot.blockers().isEmpty() || !allMayBackOff || deadlineNanos - System.nanoTime() < 0) {
                return snapshot;
            }
            Thread.sleep(delayMillis);
        }
    }

    private KeySnapshot readSnapshot() throws SQLException {
        List<ClaimRow> otherRows = readOtherRows();
        List<ClaimRow> expired = services.expiryTracker().findExpired(otherRows);
        if (!expired.isEmpty()) {
            services.table().expire(expired);
            otherRows = readOtherRows();
        }
        return KeySnapshot.create(request, otherRows);
    }

    private List<ClaimRow> readOtherRows() throws SQLException {
        long startNanos = System.nanoTime();
        List<ClaimRow> allRows = services.table().read(request.keys());
        readDurationNanos = System.nanoTime() - startNanos;
        for (ClaimRow row : allRows) {
            if (row.live()) {
                maxObservedEnqueuedAt = Math.max(maxObservedEnqueuedAt, row.enqueuedAt());
            }
        }
        return allRows.stream().filter(row -> !row.id().equals(request.id())).toList();
    }

    private AttemptResult enqueueOrWithdraw(KeySnapshot snapshot) throws SQLException {
        if (request.queues()) {
            RowSet current = rows;
            if (current == null
                    || !waiting
                    || !current.keys().equals(snapshot.waitKeys())
                    || System.nanoTime() - writtenAtNanos > services.lease().toNanos() / 3) {
                write(snapshot.waitKeys(), RowValues.WAITING);
            }
            schedulePoll(snapshot.blockers().stream().map(ClaimRow::id).toList());
        } else {
            release(0);
        }
        return new AttemptResult.Busy(snapshot.blockers().stream()
                .max(Comparator.comparing(ClaimRow::holding))
                .map(row -> (row.holding() ? "held by " : "queued behind ") + row.processName())
                .orElse("not granted after " + MAX_ROUNDS + " rounds because other claims took precedence"));
    }

    /** SQL cannot notify. While the queue advances, its head polls quickly; then the client's own polling takes over. */
    private void schedulePoll(List<String> blockerIds) {
        long nowNanos = System.nanoTime();
        if (!blockerIds.equals(lastBlockerIds)) {
            lastBlockerIds = blockerIds;
            blockersChangedAtNanos = nowNanos;
        }
        long delayNanos = Math.max(MIN_POLL_DELAY_NANOS, (nowNanos - blockersChangedAtNanos) / 4) * blockerIds.size();
        if (delayNanos < MAX_POLL_DELAY_NANOS) {
            int scheduledAtCall = callCount.get();
            CompletableFuture.delayedExecutor(delayNanos, TimeUnit.NANOSECONDS, Runnable::run)
                    .execute(() -> {
                        if (callCount.get() == scheduledAtCall) {
                            listener.onWakeUp();
                        }
                    });
        }
    }

    private void write(List<String> keys, RowValues values) throws SQLException {
        RowSet target = rows;
        rows = null;
        writtenAtNanos = System.nanoTime();
        if (target == null || !target.keys().equals(keys) || !services.table().replace(target, values)) {
            target = new RowSet(request, ++generation, keys);
            services.table().insert(target, values);
            if (generation > 1) {
                // After the insert, so that the claim keeps its queue position throughout.
                services.releaseSender().release(request, generation - 1, 0, false);
            }
        }
        waiting = values.state() == State.WAITING;
        rows = target;
    }
}
