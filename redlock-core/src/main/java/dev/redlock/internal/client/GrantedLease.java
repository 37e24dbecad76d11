package dev.redlock.internal.client;

import dev.redlock.LockLostException;
import dev.redlock.spi.EventLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One caller's use of a grant. Any thread may query or terminate it. The termination is final and takes effect at once;
 * a loop task then removes the lease from its grant and dispatches the loss callbacks.
 */
final class GrantedLease extends AbstractLease {
    static final String REASON_NOT_RENEWED = "the store did not confirm a renewal in time";
    static final String REASON_CLOSED = "it was closed";

    private static final Logger log = LoggerFactory.getLogger(GrantedLease.class);

    /** The grant that issued a lease. */
    interface Issuer {
        /** Any thread may call it. */
        long getValidUntilNanos();

        /** Called in a loop task, possibly more than once. */
        void onLeaseTerminated(GrantedLease lease);

        /** Called in a loop task after {@link #getReservedUntilNanos} has changed. */
        void writeReservation(CompletableFuture<Void> written);
    }

    private record Termination(boolean lost, String reason) {}

    final LockSpec spec;
    final long token;
    final long issuedAtNanos;
    final long holdAtMostEndNanos;

    private final Issuer issuer;
    private final CompletableFuture<Void> released = new CompletableFuture<>();

    /** Its monitor also guards the write of {@link #termination}. */
    private final List<Runnable> lossCallbacks = new ArrayList<>(0);

    private volatile @Nullable Termination termination;
    private volatile @Nullable Runnable periodicCheck;

    /** The end of the holdAtLeast that the caller was given. It outlasts the release. */
    private volatile long retainUntilNanos;

    /** The end of a nested lock's holdAtLeast that the caller has not been given yet. */
    private volatile long pendingRetainUntilNanos;

    GrantedLease(Issuer issuer, EventLoop loop, LockSpec spec, long token) {
        super(loop);
        this.issuer = issuer;
        this.spec = spec;
        this.token = token;
        this.issuedAtNanos = loop.nanoTime();
        this.holdAtMostEndNanos = issuedAtNanos + spec.holdAtMostNanos();
        this.retainUntilNanos = issuedAtNanos;
        this.pendingRetainUntilNanos = issuedAtNanos;
        if (spec.backgroundRelease()) {
            confirmRelease();
        }
    }

    @Override
    public long fencingToken() {
        if (spec.isShared()) {
            throw new IllegalStateException(
                    "A shared lease has no fencing token. Take the lock exclusively in order to write.");
        }
        return token;
    }

    @Override
    public long fencingToken(String key) {
        if (!coversKey(key)) {
            throw createNotCoveredException(key);
        }
        return fencingToken();
    }

    boolean coversKey(String key) {
        return Collections.binarySearch(spec.keys(), key) >= 0;
    }

    static IllegalArgumentException createNotCoveredException(String key) {
        return new IllegalArgumentException("This lease does not cover " + LockKeys.formatKeys(List.of(key)) + ".");
    }

    @Override
    public boolean isValid() {
        return getRemainingNanos() > 0;
    }

    @Override
    public Duration remaining() {
        return Duration.ofNanos(getRemainingNanos());
    }

    /** Also terminates a lease that has expired or whose close was requested, so that it stays invalid. */
    long getRemainingNanos() {
        if (termination != null) {
            return 0;
        }
        long endNanos = MonotonicTime.min(issuer.getValidUntilNanos(), holdAtMostEndNanos);
        long remainingNanos = endNanos - loop.nanoTime();
        if (remainingNanos <= 0) {
            markLost(endNanos == holdAtMostEndNanos ? "it reached holdAtMost" : REASON_NOT_RENEWED);
        } else if (closeRequested) {
            terminate(new Termination(false, REASON_CLOSED));
        }
        // Read again: after a close, the grant's remaining time belongs to the next holder.
        return termination == null ? remainingNanos : 0;
    }

    @Override
    public void ensureValid() {
        if (!isValid()) {
            throw createInvalidException(spec.keys(), getTerminationReason());
        }
    }

    String getTerminationReason() {
        return Objects.requireNonNull(termination).reason();
    }

    static LockLostException createInvalidException(List<String> keys, String reason) {
        return new LockLostException("The lease on " + LockKeys.formatKeys(keys) + " is not valid: " + reason + ".");
    }

    boolean isLost() {
        return !isValid() && Objects.requireNonNull(termination).lost();
    }

    @Override
    public void onLost(Runnable action) {
        Objects.requireNonNull(action, "action");
        synchronized (lossCallbacks) {
            if (termination == null) {
                lossCallbacks.add(action);
                return;
            }
        }
        if (isLost()) {
            submitLossCallback(action);
        }
    }

    /** Has no effect once the lease is lost, because the callback is due by then. */
    void removeLossCallback(Runnable callback) {
        synchronized (lossCallbacks) {
            if (termination == null) {
                lossCallbacks.remove(callback);
            }
        }
    }

    void submitLossCallback(Runnable callback) {
        loop.submit(new Runnable() {
            @Override
            public void run() {
                dispatchLossCallback(callback);
            }
        });
    }

    /** Called in a loop task, after the termination. */
    void dispatchLossCallbacks() {
        synchronized (lossCallbacks) {
            if (isLost()) {
                lossCallbacks.forEach(this::dispatchLossCallback);
            }
            lossCallbacks.clear();
        }
    }

    private void dispatchLossCallback(Runnable callback) {
        loop.getLossCallbackExecutor().execute(() -> {
            try {
                callback.run();
            } catch (RuntimeException | Error e) {
                log.warn("An onLost action for lock {} failed", LockKeys.formatKeys(spec.keys()), e);
            }
        });
    }

    /** Sets a check that runs in each watchdog scan and may terminate this lease. */
    void setPeriodicCheck(Runnable check) {
        periodicCheck = check;
    }

    void runPeriodicCheck() {
        Runnable check = periodicCheck;
        if (check != null) {
            check.run();
        }
    }

    /** Starts the holdAtLeast, as the caller receives the lease. A lease that has terminated keeps none. */
    void retainUntil(long endNanos) {
        synchronized (lossCallbacks) {
            if (termination == null) {
                retainUntilNanos = MonotonicTime.max(retainUntilNanos, endNanos);
            }
        }
    }

    long getRetainUntilNanos() {
        return retainUntilNanos;
    }

    /** Returns the end of the reservation that the store should record for this lease. */
    long getReservedUntilNanos() {
        return MonotonicTime.max(retainUntilNanos, pendingRetainUntilNanos);
    }

    /** Records a reservation in the store for a nested lock. The future completes on a library thread. */
    CompletableFuture<Void> requestReservation(long endNanos) {
        CompletableFuture<Void> written = new CompletableFuture<>();
        pendingRetainUntilNanos = endNanos;
        loop.submit(new Runnable() {
            @Override
            public void run() {
                issuer.writeReservation(written);
            }
        });
        return written;
    }

    /** Sets the store's reservation back, unless {@link #retainUntil} has confirmed the requested one. */
    void withdrawPendingReservation() {
        if (pendingRetainUntilNanos - retainUntilNanos > 0) {
            var _ = requestReservation(issuedAtNanos);
        }
    }

    /** Closes a lease that its caller never received. No work ran under it, so its holdAtLeast is withdrawn. */
    void discard() {
        retainUntilNanos = issuedAtNanos;
        terminate(new Termination(false, REASON_CLOSED));
    }

    void markLost(String reason) {
        terminate(new Termination(true, reason));
    }

    @Override
    CompletableFuture<Void> startRelease() {
        var _ = getRemainingNanos();
        return released;
    }

    void confirmRelease() {
        released.complete(null);
    }

    private void terminate(Termination cause) {
        synchronized (lossCallbacks) {
            if (termination != null) {
                return;
            }
            termination = cause;
        }
        loop.submit(new Runnable() {
            @Override
            public void run() {
                issuer.onLeaseTerminated(GrantedLease.this);
            }
        });
    }
}
