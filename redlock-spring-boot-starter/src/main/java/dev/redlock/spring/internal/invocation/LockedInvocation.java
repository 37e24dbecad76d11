package dev.redlock.spring.internal.invocation;

import dev.redlock.Lease;
import dev.redlock.LockLostException;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.internal.metadata.LockAnnotations;
import dev.redlock.spring.internal.metadata.LockMisuseException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One call of a locked method, from the grant to the release. {@link InvocationState} lists its transitions. It gives
 * up its reference to the lease once it is in a terminal state and no thread is running its code.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public final class LockedInvocation {
    private static final Logger LOG = LoggerFactory.getLogger(LockedInvocation.class);

    final LockOperation operation;
    final List<String> keys;
    final Lease lease;
    final LeaseRefCount references;
    final LeaseLossInterrupter interrupter;
    final CommitTracker commits = new CommitTracker();
    final LeaseLending lending;
    private final LockObserver.Call observer;

    private volatile InvocationState state = InvocationState.ACQUIRED;
    private volatile @Nullable Throwable bodyFailure;
    private volatile @Nullable Throwable outcome;

    // Guarded by this.
    private int adviceThreadCount;
    private int runningStageCount;
    private boolean ownsReference = true;

    /** @param lender the completed invocation that {@code lease} is borrowed from, if any */
    LockedInvocation(LockRequest request, Lease lease, @Nullable LockedInvocation lender, LockObserver.Call observer) {
        this.lease = lease;
        this.observer = observer;
        operation = request.operation();
        keys = request.keys();
        lending = lender == null ? new LeaseLending() : lender.lending;
        references = new LeaseRefCount(lease, lender == null ? null : lender.references, this::reportReleased);
        interrupter = new LeaseLossInterrupter(lease, operation.attribute.interruptOnLoss);
    }

    InvocationState getState() {
        return state;
    }

    /** Runs the advice chain inside the lock, with this as the thread's current invocation and lease. */
    @Nullable
    Object runAdvice(InvocationCallback callback) throws Throwable {
        synchronized (this) {
            ensureActive();
            adviceThreadCount++;
        }
        try (CurrentLease.Scope _ = CurrentLease.open(lease);
                LockObserver.Scope _ = observer.openScope()) {
            return InvocationStack.runWith(this, callback);
        } finally {
            synchronized (this) {
                adviceThreadCount--;
            }
            releaseAsyncIfIdle();
            if (interrupter.onAdviceEnded()) {
                // A thread has one interrupt flag, so clearing it may have removed an outer invocation's interrupt.
                InvocationStack.getAll().forEach(outer -> outer.interrupter.repeatInterrupt());
            }
        }
    }

    /** Runs the method itself, inside all other advice. */
    @Nullable
    Object runBody(InvocationCallback body) throws Throwable {
        transitionTo(InvocationState.IN_BODY);
        interrupter.onBodyStarted();
        try {
            // Checked after interrupts are enabled, so that a loss is either seen here or delivered.
            lease.ensureValid();
            return body.proceed();
        } catch (Throwable e) {
            bodyFailure = e;
            throw e;
        } finally {
            interrupter.onBodyEnded();
            transitionTo(InvocationState.AFTER_BODY);
        }
    }

    /** Completes on the calling thread, and returns the exception for the caller, if any. */
    @Nullable
    Throwable complete(@Nullable Throwable failure) {
        transitionToCompleted(failure);
        if (takeReferenceIfIdle()) {
            references.release();
        } else if (!TransactionSupport.isActive()) {
            // Other advice left the body running on another thread. This thread's next reentrant call would overlap it.
            references.getReleased().join();
        }
        return outcome;
    }

    /**
     * Completes without blocking. The future reports the outcome after the release, or at once inside a transaction,
     * which may itself be waiting for the outcome.
     *
     * @param callerExecutor runs the caller's dependent stages, which must not block the client's threads
     */
    CompletableFuture<@Nullable Void> completeAsync(@Nullable Throwable failure, Executor callerExecutor) {
        CompletableFuture<@Nullable Void> result = new CompletableFuture<>();
        if (!transitionToCompleted(failure)) {
            // The subscriber has cancelled, or an earlier call of this method is reporting the outcome.
            return result;
        }
        releaseAsyncIfIdle();
        Throwable resolved = outcome;
        Runnable report = resolved == null ? () -> result.complete(null) : () -> result.completeExceptionally(resolved);
        if (commits.hasEnclosingTransaction()) {
            report.run();
        } else {
            references.getReleased().thenRunAsync(report, callerExecutor);
        }
        return result;
    }

    /** Starts no more code and joins no more transactions. Has no effect in a terminal state. */
    void cancel() {
        synchronized (this) {
            if (transitionTo(InvocationState.CANCELLED)) {
                outcome = new CancellationException("The subscription was cancelled");
            }
        }
        releaseAsyncIfIdle();
    }

    /** A running stage delays the release after a cancel, which cannot stop it. */
    synchronized void onStageStarted() {
        runningStageCount++;
    }

    void onStageEnded() {
        synchronized (this) {
            runningStageCount--;
        }
        releaseAsyncIfIdle();
    }

    /**
     * Adds a reference for a transaction around the body. The binding is obtained under the monitor, because a
     * concurrent cancel could otherwise end the transaction before its synchronization is registered.
     */
    synchronized void joinTransaction(Supplier<TransactionBinding> binding) {
        ensureActive();
        if (binding.get().addEnclosed(this)) {
            references.tryRetain();
            commits.onEnclosingTransactionJoined();
        }
    }

    /** Throws unless a transaction around the body, or on its thread, may commit now. */
    void ensureMayCommit(boolean readOnly) {
        if (commits.requiresLease(readOnly) && !lease.isValid()) {
            throw createCommitFailure();
        }
    }

    /** Throws unless a read-write transaction that an asynchronous stage began may commit now. */
    void ensureStageMayCommit() {
        if (!lease.isValid() && !hasCompletedUnderLease()) {
            throw createCommitFailure();
        }
    }

    /** If true, a task that is still running is independent of the result, and needs no lock. */
    boolean hasCompletedUnderLease() {
        return hasFinishedItsWork() && !references.isLost();
    }

    /** A timeout completes the result, and leaves the task that was to produce it running. */
    private synchronized boolean hasFinishedItsWork() {
        return state == InvocationState.COMPLETED && !(outcome instanceof TimeoutException);
    }

    private synchronized boolean transitionTo(InvocationState target) {
        boolean legal = state.canTransitionTo(target);
        if (legal) {
            state = target;
        }
        return legal;
    }

    private synchronized boolean transitionToCompleted(@Nullable Throwable failure) {
        if (!transitionTo(InvocationState.COMPLETED)) {
            return false;
        }
        outcome = resolveFailure(failure);
        // The task of a cancelled future may still be running.
        if (operation.isAsynchronous() && !(failure instanceof CancellationException)) {
            lending.makeAvailable(keys);
        }
        return true;
    }

    private void ensureActive() {
        if (state == InvocationState.CANCELLED) {
            throw new CancellationException("The subscription was cancelled");
        }
        if (state == InvocationState.COMPLETED) {
            throw new LockMisuseException(
                    operation.attribute.method,
                    "other advice tried to run it after its call had ended, and so without the lock.",
                    "Use @Async, or move that advice to a calling bean.");
        }
    }

    private void releaseAsyncIfIdle() {
        if (takeReferenceIfIdle()) {
            references.releaseAsync();
        }
    }

    private synchronized boolean takeReferenceIfIdle() {
        boolean idle = state.isTerminal() && adviceThreadCount == 0 && (hasFinishedItsWork() || runningStageCount == 0);
        boolean taken = idle && ownsReference;
        ownsReference &= !idle;
        return taken;
    }

    private @Nullable Throwable resolveFailure(@Nullable Throwable failure) {
        if (lease.isValid() || failure instanceof LockLostException || failure instanceof Error) {
            return failure;
        }
        if (commits.isOutcomeCommitted(failure == null)) {
            LOG.warn(
                    "The lock '{}' was lost after its method had committed; the result stands",
                    operation.attribute.tag);
            return failure;
        }
        return createLossException("while the method ran", failure);
    }

    private LockLostException createCommitFailure() {
        return createLossException("before the commit, so the transaction was rolled back", bodyFailure);
    }

    private LockLostException createLossException(String timing, @Nullable Throwable cause) {
        String reason = "";
        try {
            lease.ensureValid();
        } catch (LockLostException e) {
            reason = ". " + e.getMessage();
        }
        return new LockLostException(
                LockAnnotations.describeMethod(operation.attribute.method) + ": the lease was lost " + timing + reason,
                cause);
    }

    private void reportReleased() {
        observer.onReleased(references.isLost(), outcome);
    }
}
