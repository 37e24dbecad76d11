package dev.redlock.internal.client;

import dev.redlock.Lease;
import dev.redlock.LockException;
import dev.redlock.internal.client.AcquireResult.Failure;
import dev.redlock.internal.client.AcquireResult.Success;
import dev.redlock.spi.EventLoop;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Passes an acquire from an application thread into the event loop, and its result back. */
final class LockAcquirer {
    private final EventLoop loop;
    private final LocalLockTable lockTable;
    private final Delivery<Lease> plainDelivery;

    LockAcquirer(EventLoop loop, LocalLockTable lockTable) {
        this.loop = loop;
        this.lockTable = lockTable;
        this.plainDelivery = (lease, _) -> deliverLease(lease);
    }

    /** Returns null only if the lock is busy and the policy does not throw for that. */
    @Nullable
    Lease acquireLease(LockSpec spec, WaitPolicy policy) {
        StackHeadroom.checkForAcquire();
        return acquireLease(spec, policy, plainDelivery);
    }

    /** Turns an issued lease into the caller's. If it throws anything, the issued lease is discarded. */
    interface Delivery<T extends Lease> {
        /** The caller's timeout ends at {@code deadlineNanos}. */
        T deliver(GrantedLease lease, long deadlineNanos);
    }

    <T extends Lease> @Nullable T acquireLease(LockSpec spec, WaitPolicy policy, Delivery<T> delivery) {
        policy.checkInterrupt(spec.keys());
        Waiter waiter = new Waiter(spec, loop.nanoTime(), policy.timeoutNanos());
        Runnable cancellation = createCancellation(waiter);
        AcquireResult result;
        try {
            loop.submit(new Runnable() {
                @Override
                public void run() {
                    lockTable.addWaiter(waiter);
                }
            });
            result = policy.awaitResult(waiter.result, spec.keys());
            if (result instanceof Success success) {
                return delivery.deliver(success.lease(), waiter.sinceNanos + waiter.timeoutNanos);
            }
        } catch (RuntimeException | Error e) {
            loop.submit(cancellation);
            throw e;
        }
        Failure failure = (Failure) result;
        if (failure.busy() && !policy.throwIfBusy()) {
            return null;
        }
        throw failure.toException(spec.keys());
    }

    CompletableFuture<Lease> acquireLeaseAsync(LockSpec spec, long timeoutNanos) {
        StackHeadroom.checkForAcquire();
        Waiter waiter = new Waiter(spec, loop.nanoTime(), timeoutNanos);
        CompletableFuture<Lease> future = new CompletableFuture<>();
        loop.submit(new Runnable() {
            @Override
            public void run() {
                addAsyncWaiter(waiter, future);
            }
        });
        return future;
    }

    private void addAsyncWaiter(Waiter waiter, CompletableFuture<Lease> future) {
        Runnable cancellation = createCancellation(waiter);
        var _ = future.whenComplete((lease, _) -> {
            // This runs on the thread that cancels. If an Error aborts it, completeFuture discards the lease later.
            if (lease == null && !waiter.result.isDone()) {
                loop.submit(cancellation);
            }
        });
        var _ = waiter.result.thenAcceptAsync(
                result -> completeFuture(future, result, waiter.spec), loop.getCompletionExecutor());
        lockTable.addWaiter(waiter);
    }

    private Runnable createCancellation(Waiter waiter) {
        return new Runnable() {
            @Override
            public void run() {
                lockTable.cancelWaiter(waiter);
            }
        };
    }

    private void completeFuture(CompletableFuture<Lease> future, AcquireResult result, LockSpec spec) {
        switch (result) {
            case Failure failure -> future.completeExceptionally(failure.toException(spec.keys()));
            case Success(GrantedLease lease) -> {
                try {
                    if (future.isDone() || !future.complete(deliverLease(lease))) {
                        lease.discard();
                    }
                } catch (LockException e) {
                    future.completeExceptionally(e);
                }
            }
        }
    }

    /** Starts the lease's holdAtLeast. If the lease has been lost since it was issued, its reservation is withdrawn. */
    private GrantedLease deliverLease(GrantedLease lease) {
        long holdAtLeastNanos = lease.spec.holdAtLeastNanos();
        if (holdAtLeastNanos > 0) {
            if (!lease.isValid()) {
                throw new Failure(false, lease.getTerminationReason()).toException(lease.spec.keys());
            }
            lease.retainUntil(loop.nanoTime() + holdAtLeastNanos);
        }
        return lease;
    }
}
