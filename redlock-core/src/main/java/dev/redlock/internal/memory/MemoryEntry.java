package dev.redlock.internal.memory;

import dev.redlock.spi.Claim;
import dev.redlock.spi.ClaimRequest;
import dev.redlock.spi.support.ConflictRule;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One claim's record in an {@link InMemoryLockTable}, whose monitor guards the mutable fields. */
final class MemoryEntry implements ConflictRule.Candidate, ConflictRule.Entry {
    private static final AtomicLong NEXT_ID = new AtomicLong();

    final ClaimRequest request;
    final Claim.Listener listener;
    final CompletableFuture<Void> released = new CompletableFuture<>();
    private final String id = Long.toString(NEXT_ID.getAndIncrement());

    @Nullable
    Instant grantedAt;

    long token;
    long leaseDeadlineNanos = System.nanoTime();
    long reservationDeadlineNanos = leaseDeadlineNanos;
    boolean revoked;

    MemoryEntry(ClaimRequest request, Claim.Listener listener) {
        this.request = request;
        this.listener = listener;
    }

    /** Returns the time until both the lease and the reservation have expired. */
    long getRemainingNanos(long nowNanos) {
        return Math.max(leaseDeadlineNanos - nowNanos, reservationDeadlineNanos - nowNanos);
    }

    boolean isHeldAt(long nowNanos) {
        return holding() && getRemainingNanos(nowNanos) > 0;
    }

    boolean isExtensibleAt(long nowNanos) {
        return isHeldAt(nowNanos) && !revoked;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public boolean shared() {
        return request.mode().isShared();
    }

    @Override
    public boolean queues() {
        return request.queues();
    }

    @Override
    public long enqueuedAt() {
        return request.sinceNanos();
    }

    @Override
    public boolean holding() {
        return grantedAt != null;
    }
}
