package dev.redlock.internal.client;

import dev.redlock.LockInspector;
import dev.redlock.internal.client.AcquireResult.Failure;
import dev.redlock.spi.EventLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One client's waiters and grants for one set of keys. Only the head of the queue has a claim in the store, so the other
 * waiters cause no load there. Only loop tasks use it.
 */
final class LocalWaitQueue implements ClaimDriver.Listener {
    /** The store may allocate fewer, so that unused blocks do not carry tokens ahead of the clock. */
    private static final int TOKENS_PER_WAITER = 16;

    private static final int MAX_TOKEN_BLOCK_SIZE = 512;

    private final ClientServices services;
    private final EventLoop loop;
    private final List<String> keys;
    private final Consumer<LocalWaitQueue> onEmpty;
    private final SequencedSet<Waiter> waiters = new LinkedHashSet<>(2);
    private final List<Grant> grants = new ArrayList<>(1);

    /** Waiters that timed out before the store had given a failure to report to them. */
    private final SequencedSet<Waiter> overdueWaiters = new LinkedHashSet<>(0);

    private @Nullable ClaimDriver driver;

    /** Set from before the head's claim until its release, if that claim is queued behind overlapping key sets. */
    private KeyGates.@Nullable Entry gateEntry;

    /** How many tokens the last exclusive grant used. */
    private int lastUsedTokenCount;

    /** Why the waiters are waiting. It is null until the store has responded. */
    private @Nullable Failure lastFailure;

    // Of the attempt that failed last.
    private long lastAttemptNanos;
    private long releaseDelayNanos;

    LocalWaitQueue(ClientServices services, List<String> keys, Consumer<LocalWaitQueue> onEmpty) {
        this.services = services;
        this.loop = services.loop();
        this.keys = keys;
        this.onEmpty = onEmpty;
    }

    void addWaiter(Waiter waiter) {
        waiters.add(waiter);
        services.counters().waiters.incrementAndGet();
        advanceQueue();
        // An uncontended acquire needs no timer, because its first attempt may always finish.
        if (waiters.contains(waiter) && (waiters.size() > 1 || driver == null || isHeldExclusively())) {
            startTimer(waiter);
        }
    }

    void cancelWaiter(Waiter waiter) {
        if (waiters.contains(waiter)) {
            boolean wasHead = waiter == waiters.getFirst();
            removeWaiter(waiter);
            advanceQueue();
            if (wasHead) {
                expireOverdueWaiters();
            }
        }
    }

    @Override
    public int computeTokenBlockSize(LockSpec spec) {
        int otherWaiterCount = spec.fair() || spec.isShared() ? 0 : waiters.size() - 1;
        if (otherWaiterCount == 0) {
            return 1;
        }
        long tokenCount = Math.max(1 + (long) otherWaiterCount * TOKENS_PER_WAITER, 2L * lastUsedTokenCount);
        return (int) Math.min(MAX_TOKEN_BLOCK_SIZE, tokenCount);
    }

    @Override
    public void onClaimGranted(Grant grant) {
        driver = null;
        lastFailure = null;
        // The new grant shows that no writer is ahead. The reader then joins an earlier grant, so that the store has
        // one
        // record for all of this client's readers.
        if (!grants.isEmpty() && grants.getLast().tryAbsorb(grant)) {
            serveHead(grants.getLast());
        } else {
            grants.add(grant);
            serveHead(grant);
        }
        advanceQueue();
        expireOverdueWaiters();
    }

    @Override
    public void onKeyBusy(int keyIndex) {
        if (gateEntry != null) {
            gateEntry.retainFirst(keyIndex + 1);
        }
    }

    private void leaveGates() {
        if (gateEntry != null) {
            gateEntry.retainFirst(0);
            gateEntry = null;
        }
    }

    /** Returns whether the head may have a claim in the store, as far as other key sets are concerned. */
    private boolean passGates(Waiter head) {
        if (keys.size() == 1
                || head.spec.isShared()
                || head.spec.fair()
                || head.getRemainingNanos(loop.nanoTime()) <= 0) {
            leaveGates();
            return true;
        }
        if (gateEntry == null) {
            gateEntry = services.gates().enter(keys, this::advanceQueue);
        }
        return !gateEntry.isWaiting();
    }

    @Override
    public void onAttemptFailed(Failure failure, long attemptedAtNanos, long holderReleaseDelayNanos) {
        lastAttemptNanos = attemptedAtNanos;
        releaseDelayNanos = holderReleaseDelayNanos;
        if (!failure.busy()) {
            onKeyBusy(0);
        }
        Waiter head = waiters.getFirst();
        if (head.getRemainingNanos(loop.nanoTime()) <= 0 && !mustAwaitRelease(head)) {
            lastFailure = null;
            failWaiter(head, failure);
            for (Waiter waiter : List.copyOf(overdueWaiters)) {
                // "Busy" does not apply to a waiter in the other mode, or to one that arrived after the attempt began.
                if (!failure.busy()
                        || (waiter.spec.isShared() == head.spec.isShared()
                                && waiter.sinceNanos + releaseDelayNanos - attemptedAtNanos < 0)) {
                    failWaiter(waiter, failure);
                }
            }
            advanceQueue();
        } else {
            lastFailure = failure;
            startTimer(head);
        }
        expireOverdueWaiters();
    }

    @Override
    public void onNewClaimRequired() {
        driver = null;
        advanceQueue();
    }

    @Override
    public void onLastLeaseClosed(Grant grant, boolean lost, Runnable onComplete) {
        if (!lost && !waiters.isEmpty() && !grant.isShared() && grant.canServe(waiters.getFirst().spec)) {
            serveHead(grant);
            loop.runAfterDrain(onComplete);
        } else {
            grants.remove(grant);
            if (!grant.isShared()) {
                lastUsedTokenCount = grant.getIssuedTokenCount();
            }
            grant.release(onComplete);
            leaveGates();
            if (driver != null) {
                driver.triggerAttempt();
            }
        }
        advanceQueue();
    }

    void close() {
        List.copyOf(waiters).forEach(waiter -> failWaiter(waiter, Failure.ofClosedClient()));
        List.copyOf(grants).forEach(grant -> grant.invalidateLeases("the lock client was closed"));
        advanceQueue();
    }

    /** Serves the readers that can join a grant, and then gives the head of the queue a claim that suits it. */
    private void advanceQueue() {
        while (!waiters.isEmpty() && !grants.isEmpty()) {
            Grant newestGrant = grants.getLast();
            if (!newestGrant.isShared() || !newestGrant.canServe(waiters.getFirst().spec)) {
                break;
            }
            serveHead(newestGrant);
        }
        if (driver != null && (waiters.isEmpty() || !driver.canServe(waiters.getFirst()))) {
            driver.withdrawClaim();
            lastFailure = null;
            driver = null;
        }
        if (waiters.isEmpty()) {
            if (grants.isEmpty()) {
                leaveGates();
                onEmpty.accept(this);
            }
        } else if (driver == null && needsClaim(waiters.getFirst()) && passGates(waiters.getFirst())) {
            driver = new ClaimDriver(services, this, waiters.getFirst());
            driver.triggerAttempt();
        }
    }

    /** A fair waiter enters the store's queue at once, or later waiters of other clients would pass it. */
    private boolean needsClaim(Waiter head) {
        return !isBlockedLocally(head) || (head.spec.fair() && head.timeoutNanos > 0);
    }

    private boolean isBlockedLocally(Waiter waiter) {
        return waiter.spec.isShared() ? isHeldExclusively() : !grants.isEmpty();
    }

    private boolean isHeldExclusively() {
        return !grants.isEmpty() && !grants.getFirst().isShared();
    }

    private void startTimer(Waiter waiter) {
        if (waiter.timeoutTimer != null) {
            return;
        }
        long remainingNanos = waiter.getRemainingNanos(loop.nanoTime());
        if (remainingNanos <= 0) {
            expireWaiter(waiter);
            return;
        }
        waiter.timeoutTimer = loop.schedule(remainingNanos, () -> {
            expireWaiter(waiter);
            // If this one is overdue too, nothing has changed for the others, and a scan per timer would be quadratic.
            if (!overdueWaiters.contains(waiter)) {
                expireOverdueWaiters();
            }
        });
    }

    private void expireWaiter(Waiter waiter) {
        // A holder that was paused past its lease must not make an outage look like contention.
        List.copyOf(grants).forEach(Grant::invalidateIfExpired);
        if (!waiters.contains(waiter)) {
            return;
        }
        Failure failure = isBlockedLocally(waiter) || isBlockedLocally(waiters.getFirst())
                ? new Failure(
                        true, "held by this process (" + services.context().processName() + ")")
                : mustAwaitRelease(waiter) ? null : lastFailure;
        if (failure == null) {
            overdueWaiters.add(waiter);
            if (driver != null) {
                driver.scheduleAttempt(waiter.sinceNanos + releaseDelayNanos);
            }
            // Only the store can say why it fails, so the head does not wait at a gate any longer.
            if (gateEntry != null && gateEntry.isWaiting()) {
                gateEntry.retainFirst(0);
                advanceQueue();
            }
        } else {
            failWaiter(waiter, failure);
            advanceQueue();
        }
    }

    /** Returns whether the last refusal may be due to a background release from before this waiter's call. */
    private boolean mustAwaitRelease(Waiter waiter) {
        Waiter head = waiters.getFirst();
        boolean behindConflictingWaiter = waiter != head
                && head.getRemainingNanos(loop.nanoTime()) > 0
                && !(head.spec.isShared() && waiter.spec.isShared());
        return releaseDelayNanos > 0
                && waiter.sinceNanos + releaseDelayNanos - lastAttemptNanos > 0
                && !behindConflictingWaiter;
    }

    private void expireOverdueWaiters() {
        if (!overdueWaiters.isEmpty()) {
            List.copyOf(overdueWaiters).forEach(this::expireWaiter);
        }
    }

    private void serveHead(Grant grant) {
        Waiter head = waiters.getFirst();
        removeWaiter(head);
        GrantedLease lease = grant.issueLease(head.spec);
        head.lease = lease;
        head.completeAfterDrain(loop, new AcquireResult.Success(lease));
    }

    private void failWaiter(Waiter waiter, Failure failure) {
        removeWaiter(waiter);
        waiter.completeAfterDrain(loop, failure);
    }

    private void removeWaiter(Waiter waiter) {
        waiters.remove(waiter);
        overdueWaiters.remove(waiter);
        waiter.cancelTimer();
        services.counters().waiters.decrementAndGet();
    }

    LockInspector.LocalLock createSnapshot() {
        List<GrantedLease> leases =
                grants.stream().flatMap(grant -> grant.getLeases().stream()).toList();
        if (leases.isEmpty()) {
            return new LockInspector.LocalLock(keys, 0, 0, Duration.ZERO, waiters.size());
        }
        GrantedLease oldestLease = leases.getFirst();
        Duration heldFor = Duration.ofNanos(loop.nanoTime() - oldestLease.issuedAtNanos);
        return new LockInspector.LocalLock(keys, leases.size(), oldestLease.token, heldFor, waiters.size());
    }
}
