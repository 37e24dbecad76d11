package dev.redlock.internal.quorum.claim;

import dev.redlock.LockUnavailableException;
import dev.redlock.internal.quorum.membership.BoundedClock;
import dev.redlock.internal.quorum.membership.Membership;
import dev.redlock.internal.quorum.transport.LockRecord;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.spi.Claim;
import dev.redlock.spi.EventLoop;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The renewals and the reservation of a granted attempt. */
final class HeldGrant implements ClaimRegistry.Holder {
    /** Below the connection's timeout, so that a stalled node cannot apply a reservation that the client gave up. */
    private static final long RESERVATION_DELIVERY_MILLIS = 1500;

    private final AcquireAttempt attempt;
    private final Membership membership;
    private final BoundedClock clock;
    private final EventLoop loop;
    private final Claim.Listener listener;
    private final InFlightLimiter.Permit renewalPermit;

    private long deadlineNanos;
    private long reservedUntilNanos;

    /** The latest end of any reservation that was sent, or null if none was. */
    private @Nullable Long sentUntilNanos;

    private @Nullable CompletableFuture<Void> pendingReservation;
    private boolean closed;

    HeldGrant(AcquireAttempt attempt, int keyCount, ClaimServices services, Claim.Listener listener) {
        this.attempt = attempt;
        this.membership = services.membership();
        this.clock = services.clock();
        this.loop = services.context().loop();
        this.listener = listener;
        this.renewalPermit = services.renewalLimiter().createPermit(keyCount, this::sendRenewal);
        this.deadlineNanos = attempt.computeDeadlineNanos(membership.getQuorumRule());
        this.reservedUntilNanos = attempt.getStartNanos();
    }

    long getDeadlineNanos() {
        return deadlineNanos;
    }

    /** Returns whether a node may have, or may yet receive, a reservation that ends more than this long from now. */
    boolean mayBeReservedAfter(long durationNanos) {
        return sentUntilNanos != null && sentUntilNanos - loop.nanoTime() > durationNanos;
    }

    void renew() {
        renewalPermit.acquire();
    }

    private void sendRenewal() {
        if (pendingReservation != null) {
            // That round renews too, and a later record would replace its reservation.
            renewalPermit.release();
            return;
        }
        long nowNanos = loop.nanoTime();
        NodeRequest.Renew request =
                attempt.createRenew(attempt.createRenewalRecord(reservedUntilNanos - nowNanos), "", 0);
        new RenewalRound(attempt, membership, nowNanos, this::updateDeadline, _ -> {
                    if (attempt.getRoundCount() == request.record().sequence()) {
                        renewalPermit.release();
                    }
                })
                // An unsent request keeps its position in the queue, so that a backlog cannot starve it.
                .start(nodeState -> !nodeState.hasUnsentWrite(), _ -> request);
    }

    CompletableFuture<Void> reserve(long durationNanos) {
        long nowNanos = loop.nanoTime();
        // The lease's own record outlasts a crash by as long.
        if (sentUntilNanos == null && durationNanos <= deadlineNanos - nowNanos) {
            return CompletableFuture.completedFuture(null);
        }
        if (sentUntilNanos == null || nowNanos + durationNanos - sentUntilNanos > 0) {
            sentUntilNanos = nowNanos + durationNanos;
        }
        renewalPermit.release();
        // Renewals carry a longer reservation only once it is confirmed, because nodes accept them however late.
        reservedUntilNanos = nowNanos + Math.min(durationNanos, reservedUntilNanos - nowNanos);
        CompletableFuture<Void> result = new CompletableFuture<>();
        pendingReservation = result;
        LockRecord record = attempt.createRenewalRecord(durationNanos);
        new RenewalRound(attempt, membership, nowNanos, this::updateDeadline, outcome -> {
                    pendingReservation = null;
                    switch (outcome) {
                        case RenewalRound.Result.Confirmed() -> {
                            reservedUntilNanos = nowNanos + durationNanos;
                            result.complete(null);
                        }
                        case RenewalRound.Result.Unconfirmed(int voterCount) ->
                            result.completeExceptionally(new LockUnavailableException("only " + voterCount + " of "
                                    + membership.getNodes().size() + " nodes recorded holdAtLeast"));
                    }
                })
                .start(
                        _ -> true,
                        node -> attempt.createRenew(
                                record, "", clock.estimateNodeMillis(node) + RESERVATION_DELIVERY_MILLIS));
        return result;
    }

    @Override
    public void requestRenewal() {
        listener.onRenewalRequested();
    }

    @Override
    public void updateDeadline() {
        long nanos = attempt.computeDeadlineNanos(membership.getQuorumRule());
        if (nanos != deadlineNanos && !closed) {
            deadlineNanos = nanos;
            listener.onDeadlineChanged(nanos);
        }
    }

    void close() {
        closed = true;
        renewalPermit.release();
        if (pendingReservation != null) {
            pendingReservation.completeExceptionally(new LockUnavailableException("the lock was released"));
        }
    }
}
