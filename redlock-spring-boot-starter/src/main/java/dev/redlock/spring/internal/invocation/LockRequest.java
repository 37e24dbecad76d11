package dev.redlock.spring.internal.invocation;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockException;
import dev.redlock.LockUnavailableException;
import dev.redlock.NamedLock;
import dev.redlock.spring.internal.invocation.LockObserver.AcquireFailure;
import dev.redlock.spring.internal.invocation.LockObserver.Call;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The lock that one call requests. Each method that acquires it returns an empty result if the call is skipped. */
record LockRequest(LockOperation operation, List<String> keys, NamedLock lock) {

    /** Waits on the calling thread. */
    Optional<LockedInvocation> acquire(boolean reentrant) {
        Call call = operation.startCall();
        Lease lease;
        try {
            StaleReadGuard.checkBeforeAcquire(this);
            lease = (reentrant ? lock.reentrant() : lock).acquire(operation.waitTime);
        } catch (RuntimeException | Error e) {
            if (reportFailure(e, call) == AcquireFailure.SKIPPED) {
                return Optional.empty();
            }
            throw e;
        }
        return createInvocation(lease, null, call);
    }

    /** For an asynchronous result on the calling thread, which may have a transaction that holds the keys. */
    Optional<LockedInvocation> borrowOrAcquire() {
        return TransactionSupport.findBinding().flatMap(this::tryBorrow).or(() -> acquire(false));
    }

    /** Cancelling the result before it completes leaves nothing held. */
    @SuppressWarnings("FutureReturnValueIgnored")
    CompletableFuture<Optional<LockedInvocation>> acquireAsync() {
        Call call = operation.startCall();
        CompletableFuture<Lease> grant = startAcquire();
        CompletableFuture<Optional<LockedInvocation>> result = new CompletableFuture<>();
        grant.whenComplete((lease, failure) -> {
            if (failure == null) {
                Optional<LockedInvocation> invocation = createInvocation(lease, null, call);
                if (!result.complete(invocation)) {
                    invocation.ifPresent(LockedInvocation::cancel);
                }
            } else if (reportFailure(CompletionExceptions.unwrap(failure), call) == AcquireFailure.SKIPPED) {
                result.complete(Optional.empty());
            } else {
                result.completeExceptionally(CompletionExceptions.unwrap(failure));
            }
        });
        result.whenComplete((_, _) -> grant.cancel(false));
        return result;
    }

    /** Uses the lease of a completed invocation in {@code transaction}; see {@link LeaseLending}. */
    Optional<LockedInvocation> tryBorrow(TransactionBinding transaction) {
        LockedInvocation lender = transaction.findLender(operation.qualifyKey(keys.getFirst()));
        if (lender == null || !lender.operation.attribute.isAsStrongAs(operation.attribute)) {
            return Optional.empty();
        }
        // The lender may have allowed stale reads.
        StaleReadGuard.checkBeforeAcquire(this);
        if (!lender.lending.tryBorrow(keys) || !lender.references.tryRetain()) {
            return Optional.empty();
        }
        return createInvocation(lender.lease, lender, operation.startCall());
    }

    private CompletableFuture<Lease> startAcquire() {
        try {
            return lock.acquireAsync(operation.waitTime);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private Optional<LockedInvocation> createInvocation(Lease lease, @Nullable LockedInvocation lender, Call call) {
        call.onAcquired();
        return Optional.of(new LockedInvocation(this, lease, lender, call));
    }

    private AcquireFailure reportFailure(Throwable cause, Call call) {
        AcquireFailure failure = switch (cause) {
            case LockBusyException _ ->
                operation.attribute.skipsWhenBusy ? AcquireFailure.SKIPPED : AcquireFailure.BUSY;
            case LockUnavailableException _ -> AcquireFailure.UNAVAILABLE;
            case CancellationException _ -> AcquireFailure.INTERRUPTED;
            default -> cause.getClass() == LockException.class ? AcquireFailure.INTERRUPTED : AcquireFailure.ERROR;
        };
        call.onAcquireFailed(failure, cause);
        return failure;
    }
}
