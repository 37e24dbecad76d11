package dev.redlock.internal.client;

import dev.redlock.LockException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/** The {@link Lock} contract on reentrant leases. A client's instances for the same keys and mode are the same lock. */
final class JavaLock implements Lock {
    private static final ThreadLocal<Map<List<Object>, List<ReentrantLease>>> OPEN_LEASES =
            ThreadLocal.withInitial(HashMap::new);

    private final ReentrancyRegistry registry;
    private final LockSpec spec;

    /** A list, because the hashCode of a record is linked dynamically. */
    private final List<Object> identity;

    JavaLock(ReentrancyRegistry registry, LockSpec spec) {
        this.registry = registry;
        this.spec = spec;
        this.identity = List.of(registry, spec.keys(), spec.isShared());
    }

    @Override
    public void lock() {
        acquireLease(new WaitPolicy(LockSpec.UNLIMITED_NANOS, false, true));
    }

    @Override
    public boolean tryLock() {
        return acquireLease(new WaitPolicy(0, false, false));
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        acquireInterruptibly(LockSpec.UNLIMITED_NANOS);
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        return acquireInterruptibly(Math.clamp(unit.toNanos(time), 0, LockSpec.UNLIMITED_NANOS));
    }

    private boolean acquireInterruptibly(long timeoutNanos) throws InterruptedException {
        try {
            return acquireLease(new WaitPolicy(timeoutNanos, true, false));
        } catch (LockException e) {
            if (e.getCause() instanceof InterruptedException interrupt) {
                Thread.interrupted();
                throw interrupt;
            }
            throw e;
        }
    }

    private boolean acquireLease(WaitPolicy policy) {
        ReentrantLease lease = registry.acquireLease(spec, policy);
        if (lease == null) {
            return false;
        }
        try {
            Map<List<Object>, List<ReentrantLease>> openLeases = OPEN_LEASES.get();
            openLeases.putIfAbsent(identity, new ArrayList<>());
            Objects.requireNonNull(openLeases.get(identity)).add(lease);
            return true;
        } catch (RuntimeException | Error e) {
            lease.close();
            throw e;
        }
    }

    @Override
    public void unlock() {
        // The lease must be looked up before it can be flagged. An overflow here leaves the lock held, as if the call
        // itself had overflowed.
        StackHeadroom.checkForOperation();
        Map<List<Object>, List<ReentrantLease>> openLeases = OPEN_LEASES.get();
        List<ReentrantLease> leases = openLeases.get(identity);
        if (leases == null) {
            throw new IllegalMonitorStateException(
                    "This thread does not hold lock " + LockKeys.formatKeys(spec.keys()));
        }
        try (ReentrantLease lease = leases.removeLast()) {
            if (leases.isEmpty()) {
                openLeases.remove(identity);
            }
            lease.ensureValid();
        }
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A distributed lock has no conditions.");
    }
}
