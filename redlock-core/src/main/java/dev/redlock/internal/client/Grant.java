package dev.redlock.internal.client;

import dev.redlock.spi.Claim;
import dev.redlock.spi.EventLoop;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A granted claim. It backs a sequence of exclusive leases, or a group of shared ones. Only loop tasks change it. */
final class Grant implements GrantedLease.Issuer, Watchdog.Target {
    /**
     * How long a grant may serve further local waiters, and so the longest extra wait for other clients. A local hand-off
     * needs no round trip.
     */
    private static final long HAND_OFF_WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(64);

    /** Receives a grant's events, in loop tasks. */
    interface Listener {
        /** The grant has no open lease. The listener must issue another or release it, and then run {@code onComplete}. */
        void onLastLeaseClosed(Grant grant, boolean lost, Runnable onComplete);
    }

    /** The arguments of {@link Claim.Listener#onGranted} that do not change. */
    record TokenBlock(long firstToken, int tokenCount) {}

    private final ClientServices services;
    private final EventLoop loop;
    private final Listener listener;
    private final Claim claim;
    private final LockSpec spec;
    private final TokenBlock tokens;
    private final long leaseNanos;
    private final Set<GrantedLease> leases = new LinkedHashSet<>(2);
    private @Nullable ReservationWriter reservationWriter;
    private int issuedTokenCount;

    /** When the store last admitted a claim that this grant serves. */
    private long grantedAtNanos;

    /** The latest holdAtLeast end of the leases that have been removed. */
    private long retainUntilNanos;

    private long renewedAtNanos;
    private boolean renewalRequested;
    private boolean released;
    private volatile long validUntilNanos;

    Grant(
            ClientServices services,
            Listener listener,
            Claim claim,
            LockSpec spec,
            TokenBlock tokens,
            long validUntilNanos) {
        this.services = services;
        this.loop = services.loop();
        this.listener = listener;
        this.claim = claim;
        this.spec = spec;
        this.tokens = tokens;
        this.leaseNanos = services.watchdog().getLeaseNanos();
        this.validUntilNanos = validUntilNanos;
        this.grantedAtNanos = loop.nanoTime();
        this.renewedAtNanos = grantedAtNanos;
        this.retainUntilNanos = grantedAtNanos;
    }

    @Override
    public long getValidUntilNanos() {
        return validUntilNanos;
    }

    boolean isShared() {
        return spec.isShared();
    }

    Collection<GrantedLease> getLeases() {
        return leases;
    }

    /** Returns how many exclusive leases this grant has issued. */
    int getIssuedTokenCount() {
        return issuedTokenCount;
    }

    /** Returns whether this grant can serve a waiter with that spec, without a round trip. */
    boolean canServe(LockSpec waiterSpec) {
        long nowNanos = loop.nanoTime();
        return spec.isInterchangeableWith(waiterSpec)
                && (isShared() || (issuedTokenCount < tokens.tokenCount() && retainUntilNanos - nowNanos <= 0))
                && nowNanos - grantedAtNanos < HAND_OFF_WINDOW_NANOS
                && validUntilNanos - nowNanos > leaseNanos / 2;
    }

    /** Releases a new shared grant that has no lease yet, if this one can serve its readers instead. */
    boolean tryAbsorb(Grant newGrant) {
        boolean absorbs = isShared()
                && newGrant.isShared()
                && spec.holdAtLeastNanos() == 0
                && newGrant.spec.holdAtLeastNanos() == 0
                && validUntilNanos - loop.nanoTime() > leaseNanos / 2;
        if (absorbs) {
            grantedAtNanos = newGrant.grantedAtNanos;
            newGrant.release(() -> {});
        }
        return absorbs;
    }

    GrantedLease issueLease(LockSpec waiterSpec) {
        long token = isShared() ? 0 : tokens.firstToken() + issuedTokenCount++;
        // Other clients wait for a background release only if this grant's claim has announced it.
        LockSpec leaseSpec = spec.backgroundRelease() || !waiterSpec.backgroundRelease()
                ? waiterSpec
                : waiterSpec.withBackgroundRelease(false);
        GrantedLease lease = new GrantedLease(this, loop, leaseSpec, token);
        leases.add(lease);
        services.counters().openLeases.incrementAndGet();
        scheduleInspection(lease.holdAtMostEndNanos);
        return lease;
    }

    @Override
    public void onLeaseTerminated(GrantedLease lease) {
        if (!leases.remove(lease)) {
            return;
        }
        retainUntilNanos = MonotonicTime.max(retainUntilNanos, lease.getRetainUntilNanos());
        services.counters().openLeases.decrementAndGet();
        boolean lost = lease.isLost();
        if (lost) {
            services.counters().losses.incrementAndGet();
        }
        lease.dispatchLossCallbacks();
        if (leases.isEmpty()) {
            listener.onLastLeaseClosed(this, lost, lease::confirmRelease);
        } else {
            loop.runAfterDrain(lease::confirmRelease);
        }
    }

    @Override
    public void writeReservation(CompletableFuture<Void> written) {
        if (released) {
            loop.runAfterDrain(() -> written.completeExceptionally(ReservationWriter.createReleasedException()));
            return;
        }
        if (reservationWriter == null) {
            reservationWriter = new ReservationWriter(claim, loop, this::computeReservedUntilNanos);
        }
        reservationWriter.writeReservation(written);
    }

    private long computeReservedUntilNanos() {
        long endNanos = retainUntilNanos;
        for (GrantedLease lease : leases) {
            endNanos = MonotonicTime.max(endNanos, lease.getReservedUntilNanos());
        }
        return endNanos;
    }

    void release(Runnable onComplete) {
        released = true;
        services.watchdog().unregisterTarget(this);
        if (reservationWriter != null) {
            reservationWriter.close();
        }
        services.releases().releaseClaim(claim, Math.max(0, retainUntilNanos - loop.nanoTime()), onComplete);
    }

    void updateDeadline(long newValidUntilNanos) {
        // A renewal that arrives after the deadline must not make the leases valid again.
        invalidateIfExpired();
        if (released) {
            return;
        }
        validUntilNanos = newValidUntilNanos;
        invalidateIfExpired();
        if (!released) {
            scheduleInspection(newValidUntilNanos);
        }
    }

    void requestRenewal() {
        if (!released) {
            renewalRequested = true;
            scheduleInspection(validUntilNanos);
        }
    }

    void invalidateIfExpired() {
        if (validUntilNanos - loop.nanoTime() <= 0) {
            invalidateLeases(GrantedLease.REASON_NOT_RENEWED);
        }
    }

    void invalidateLeases(String reason) {
        for (GrantedLease lease : List.copyOf(leases)) {
            lease.markLost(reason);
            onLeaseTerminated(lease);
        }
    }

    @Override
    public long inspect(long nowNanos) {
        long dueNanos = validUntilNanos;
        boolean anyLeaseValid = false;
        for (GrantedLease lease : leases) {
            lease.runPeriodicCheck();
            if (lease.isValid()) {
                anyLeaseValid = true;
            } else {
                // An Error may have kept the thread that terminated it from queuing this task.
                loop.execute(() -> onLeaseTerminated(lease));
            }
            dueNanos = MonotonicTime.min(dueNanos, lease.holdAtMostEndNanos);
        }
        // Renewing slightly early lets grants of different ages share a batch.
        if (anyLeaseValid && computeRenewalDueNanos() - nowNanos <= leaseNanos / 20) {
            renew(nowNanos);
        }
        return MonotonicTime.min(dueNanos, computeRenewalDueNanos());
    }

    private void renew(long nowNanos) {
        renewedAtNanos = nowNanos;
        renewalRequested = false;
        services.counters().renewals.incrementAndGet();
        claim.renew();
        if (reservationWriter != null) {
            reservationWriter.retryFailedWrite();
        }
    }

    private void scheduleInspection(long latestNanos) {
        services.watchdog().registerTarget(this, MonotonicTime.min(computeRenewalDueNanos(), latestNanos));
    }

    /** A renewal is due after a third of the lease, and then after each eighth until the deadline moves. */
    private long computeRenewalDueNanos() {
        long retryNanos = renewedAtNanos + leaseNanos / 8;
        return renewalRequested ? retryNanos : MonotonicTime.max(retryNanos, validUntilNanos - leaseNanos * 2 / 3);
    }
}
