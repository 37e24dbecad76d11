package dev.redlock.internal.client;

import dev.redlock.spi.EventLoop;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Tracks the keys that each thread holds through the reentrant leases of one client. */
final class ReentrancyRegistry {
    private final EventLoop loop;
    private final LockAcquirer acquirer;

    // The maps are concurrent, because another thread may close a lease.
    @SuppressWarnings("ThreadLocalUsage") // Each client has its own locks.
    private final ThreadLocal<Map<String, RefCountedLease>> leasesByKey =
            ThreadLocal.withInitial(ConcurrentHashMap::new);

    ReentrancyRegistry(EventLoop loop, LockAcquirer acquirer) {
        this.loop = loop;
        this.acquirer = acquirer;
    }

    /**
     * Joins the keys that this thread holds, and acquires the rest.
     *
     * @return null only if the lock is busy and the policy does not throw for that
     */
    @Nullable
    ReentrantLease acquireLease(LockSpec spec, WaitPolicy policy) {
        StackHeadroom.checkForAcquire();
        policy.checkInterrupt(spec.keys());
        ReentrantLease lease = new ReentrantLease(loop, spec.keys());
        ReentrantLease result = null;
        try {
            List<String> missingKeys = joinHeldKeys(spec, lease);
            if (missingKeys.isEmpty()) {
                result = deliverLease(lease, null, spec, policy, loop.nanoTime() + policy.timeoutNanos());
            } else {
                result = acquirer.acquireLease(
                        spec.withKeys(missingKeys), policy, new LockAcquirer.Delivery<ReentrantLease>() {
                            @Override
                            public ReentrantLease deliver(GrantedLease acquired, long deadlineNanos) {
                                return deliverLease(lease, acquired, spec, policy, deadlineNanos);
                            }
                        });
            }
            return result;
        } finally {
            if (result == null) {
                lease.closeRequested = true;
                var _ = lease.startRelease();
            }
        }
    }

    /** Returns the keys that this thread does not hold. */
    private List<String> joinHeldKeys(LockSpec spec, ReentrantLease lease) {
        Map<String, RefCountedLease> heldLeases = leasesByKey.get();
        if (heldLeases.isEmpty()) {
            return spec.keys();
        }
        List<String> missingKeys = new ArrayList<>();
        Set<RefCountedLease> joined = new HashSet<>();
        for (String key : spec.keys()) {
            RefCountedLease held = heldLeases.get(key);
            if (held == null || !(joined.contains(held) || held.addUser(lease))) {
                missingKeys.add(key);
            } else if (joined.add(held)) {
                lease.addPart(held);
                held.lease.ensureValid();
                if (held.lease.spec.isShared() && !spec.isShared()) {
                    throw new IllegalStateException("This thread holds the shared side of lock "
                            + LockKeys.formatKeys(List.of(key))
                            + ", so acquiring the exclusive side would deadlock."
                            + " Release the shared side first, or take the exclusive side from the start.");
                }
            }
        }
        return List.copyOf(missingKeys);
    }

    /** @param acquired the lease on the keys that were not joined, whose own reservation is recorded already */
    private ReentrantLease deliverLease(
            ReentrantLease lease,
            @Nullable GrantedLease acquired,
            LockSpec spec,
            WaitPolicy policy,
            long deadlineNanos) {
        List<GrantedLease> joinedLeases = lease.getGrantedLeases();
        if (acquired != null) {
            RefCountedLease part = new RefCountedLease(acquired, lease, leasesByKey.get());
            lease.addPart(part);
            part.register();
        }
        if (spec.holdAtLeastNanos() > 0) {
            startHoldAtLeast(lease, new NestedReservation(loop, spec, policy, joinedLeases), deadlineNanos);
        } else if (!joinedLeases.isEmpty()) {
            // A joined key may have been lost during the wait for the others.
            lease.ensureValid();
        }
        return lease;
    }

    private void startHoldAtLeast(ReentrantLease lease, NestedReservation reservation, long deadlineNanos) {
        try {
            reservation.awaitRecorded(deadlineNanos);
            lease.ensureValid();
            long endNanos = loop.nanoTime() + reservation.spec().holdAtLeastNanos();
            for (GrantedLease granted : lease.getGrantedLeases()) {
                granted.retainUntil(endNanos);
            }
        } catch (RuntimeException | Error e) {
            reservation.withdraw();
            throw e;
        }
    }
}
