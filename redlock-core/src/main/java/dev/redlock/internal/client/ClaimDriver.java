package dev.redlock.internal.client;

import dev.redlock.internal.client.AcquireResult.Failure;
import dev.redlock.spi.Claim;
import dev.redlock.spi.ClaimRequest;
import dev.redlock.spi.EventLoop;
import dev.redlock.spi.Refusal;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Drives one claim for the head of a wait queue: repeats its attempts, records its reservation, and then forwards the
 * store's events to the grant. The store may call the listener methods on any thread; all else runs in loop tasks.
 *
 * <pre>
 * IDLE       -> ATTEMPTING   poll timer or wake-up
 * ATTEMPTING -> IDLE         busy or unavailable
 * ATTEMPTING -> GRANTED      granted, without holdAtLeast
 * ATTEMPTING -> RESERVING    granted, with holdAtLeast
 * RESERVING  -> GRANTED      the reservation is recorded
 * RESERVING  -> RELEASED     the reservation failed
 * any but GRANTED -> RELEASED   withdrawn
 * </pre>
 */
final class ClaimDriver implements Claim.Listener {
    /** Polling covers lost notifications and foreign holders, and keeps the store's queue entry alive. */
    static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Receives a driver's events, in loop tasks. */
    interface Listener extends Grant.Listener {
        /** Returns how many tokens the next attempt should request. */
        int computeTokenBlockSize(LockSpec spec);

        void onClaimGranted(Grant grant);

        /** An attempt was refused, and the claim blocks others on its keys only up to this one. */
        void onKeyBusy(int keyIndex);

        /** The attempt that began at {@code attemptedAtNanos} has failed. See {@link Refusal#releaseDelayNanos()}. */
        void onAttemptFailed(Failure failure, long attemptedAtNanos, long releaseDelayNanos);

        /** A claim is granted at most once, so the retry of a failed reservation needs a new driver. */
        void onNewClaimRequired();
    }

    private enum State {
        IDLE,
        ATTEMPTING,
        RESERVING,
        GRANTED,
        RELEASED
    }

    private final ClientServices services;
    private final EventLoop loop;
    private final Listener listener;
    private final Waiter initiator;
    private final Claim claim;

    /** The initiator's spec, as far as the store supports it. */
    private final LockSpec grantSpec;

    private State state = State.IDLE;
    private EventLoop.Timer retryTimer = EventLoop.Timer.NONE;
    private @Nullable Grant grant;
    private long attemptedAtNanos;
    private boolean wokenDuringAttempt;
    private @Nullable Long nextAttemptNanos;

    // The store's events while the reservation is in flight, for the grant that is created after it.
    private long validUntilNanos;
    private boolean renewalRequested;

    ClaimDriver(ClientServices services, Listener listener, Waiter initiator) {
        this.services = services;
        this.loop = services.loop();
        this.listener = listener;
        this.initiator = initiator;
        LockSpec spec = initiator.spec;
        // Unless the lock is fair, each claim joins the tail of the store's queue, however long its waiters have
        // waited.
        long sinceNanos = spec.fair() ? initiator.sinceNanos : loop.nanoTime();
        ClaimRequest request =
                new ClaimRequest(spec.keys(), spec.mode(), spec.fair(), initiator.timeoutNanos > 0, sinceNanos);
        this.claim = services.store().createClaim(request, this);
        this.grantSpec =
                spec.backgroundRelease() && !claim.enableBackgroundRelease() ? spec.withBackgroundRelease(false) : spec;
    }

    boolean canServe(Waiter waiter) {
        return waiter == initiator || (initiator.timeoutNanos > 0 && initiator.spec.isInterchangeableWith(waiter.spec));
    }

    /** Starts an attempt, at once or after the one in flight. */
    void triggerAttempt() {
        wokenDuringAttempt = state == State.ATTEMPTING;
        if (state == State.IDLE) {
            state = State.ATTEMPTING;
            attemptedAtNanos = loop.nanoTime();
            retryTimer.cancel();
            claim.attemptAcquire(listener.computeTokenBlockSize(initiator.spec));
        }
    }

    /** Releases a claim that has no grant yet, with its reservation if it has one. */
    void withdrawClaim() {
        retryTimer.cancel();
        if (state != State.RELEASED) {
            state = State.RELEASED;
            services.releases().releaseClaim(claim, 0, () -> {});
        }
    }

    @Override
    public void onGranted(long firstToken, int tokenCount, long validUntilNanos) {
        loop.execute(() -> handleGrant(new Grant.TokenBlock(firstToken, tokenCount), validUntilNanos));
    }

    private void handleGrant(Grant.TokenBlock tokens, long grantValidUntilNanos) {
        if (state != State.ATTEMPTING) {
            return;
        }
        validUntilNanos = grantValidUntilNanos;
        if (initiator.spec.holdAtLeastNanos() == 0) {
            createGrant(tokens);
        } else {
            state = State.RESERVING;
            var _ = claim.reserve(initiator.spec.holdAtLeastNanos())
                    .whenComplete((_, failure) -> loop.execute(() -> handleReservationResult(tokens, failure)));
        }
    }

    private void handleReservationResult(Grant.TokenBlock tokens, @Nullable Throwable exception) {
        if (state != State.RESERVING) {
            return;
        }
        if (exception == null && validUntilNanos - loop.nanoTime() > 0) {
            createGrant(tokens);
            return;
        }
        withdrawClaim();
        retryTimer = loop.schedule(computePollDelayNanos(), listener::onNewClaimRequired);
        listener.onAttemptFailed(
                exception == null
                        ? new Failure(false, "the grant expired before its holdAtLeast reservation was recorded")
                        : Failure.ofException(exception),
                attemptedAtNanos,
                0);
    }

    private void createGrant(Grant.TokenBlock tokens) {
        state = State.GRANTED;
        Grant created = new Grant(services, listener, claim, grantSpec, tokens, validUntilNanos);
        grant = created;
        listener.onClaimGranted(created);
        if (renewalRequested) {
            created.requestRenewal();
        }
    }

    @Override
    public void onBusy(String detail) {
        onBusy(new Refusal(detail));
    }

    @Override
    public void onBusy(Refusal refusal) {
        loop.execute(() -> {
            if (state == State.ATTEMPTING) {
                listener.onKeyBusy(refusal.firstBusyKeyIndex());
                // Far back in the store's queue, the claim is busy whether or not the holder has released.
                long releaseDelayNanos = refusal.pollDelayNanos() > 0 ? 0 : refusal.releaseDelayNanos();
                handleFailure(new Failure(true, refusal.detail()), releaseDelayNanos, refusal.pollDelayNanos());
            }
        });
    }

    @Override
    public void onUnavailable(String detail) {
        loop.execute(() -> handleFailure(new Failure(false, detail), 0, 0));
    }

    private void handleFailure(Failure failure, long releaseDelayNanos, long minPollDelayNanos) {
        if (state != State.ATTEMPTING) {
            return;
        }
        state = State.IDLE;
        nextAttemptNanos = null;
        listener.onAttemptFailed(failure, attemptedAtNanos, releaseDelayNanos);
        if (wokenDuringAttempt) {
            triggerAttempt();
        } else {
            scheduleAttempt(loop.nanoTime() + minPollDelayNanos + computePollDelayNanos());
        }
    }

    /** Makes a claim that waits for its next attempt start it by this time. */
    void scheduleAttempt(long dueNanos) {
        if (state == State.IDLE && (nextAttemptNanos == null || dueNanos - nextAttemptNanos < 0)) {
            nextAttemptNanos = dueNanos;
            retryTimer.cancel();
            retryTimer = loop.schedule(Math.max(0, dueNanos - loop.nanoTime()), this::triggerAttempt);
        }
    }

    private long computePollDelayNanos() {
        return POLL_INTERVAL_NANOS / 2 + services.context().random().nextLong(POLL_INTERVAL_NANOS);
    }

    @Override
    public void onWakeUp() {
        loop.execute(this::triggerAttempt);
    }

    @Override
    public void onDeadlineChanged(long newValidUntilNanos) {
        loop.execute(() -> {
            if (grant != null) {
                grant.updateDeadline(newValidUntilNanos);
            } else if (state == State.RESERVING && validUntilNanos - loop.nanoTime() > 0) {
                validUntilNanos = newValidUntilNanos;
            }
        });
    }

    @Override
    public void onRenewalRequested() {
        loop.execute(() -> {
            if (grant != null) {
                grant.requestRenewal();
            } else if (state == State.RESERVING) {
                renewalRequested = true;
            }
        });
    }
}
