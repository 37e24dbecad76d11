package dev.redlock.spring.internal.invocation;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Handles a method that returns a {@code CompletionStage}. The wait and the body run on the caller's thread, with its
 * thread-locals, scoped values and transaction. Every failure is reported through the result.
 *
 * <p>Cancelling the result does not cancel the method's future. That would complete the future without stopping its
 * task, and the end of the task could no longer be observed.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class FutureHandler extends ResultHandler {
    private final Executor executor;

    FutureHandler(Executor executor) {
        this.executor = executor;
    }

    @Override
    Object invokeOuter(LockOperation operation, @Nullable Object[] arguments, InvocationCallback callback) {
        CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
        boolean onAsyncThread = operation.attribute.runsOnAsyncThread;
        try {
            LockRequest request = operation.createRequest(arguments);
            // Reentrancy is safe under @Async, because that thread does nothing else until the result is complete.
            (onAsyncThread ? request.acquire(true) : request.borrowOrAcquire())
                    .ifPresentOrElse(invocation -> run(invocation, callback, result), () -> result.complete(null));
        } catch (RuntimeException e) {
            result.completeExceptionally(e);
        }
        if (onAsyncThread) {
            result.handle((_, _) -> true).join();
        }
        return result;
    }

    private void run(
            LockedInvocation invocation, InvocationCallback callback, CompletableFuture<@Nullable Object> result) {
        StageOwners callerOwners = StageOwners.getCurrent();
        PendingInvocations.Registration registration = PendingInvocations.register(invocation);
        CompletableFuture<?> work = callerOwners.with(invocation).call(() -> startWork(invocation, callback));
        if (work.isDone()) {
            // Completed here, so that the caller's dependent stages also run on its thread.
            registration.close();
            work.whenComplete((value, failure) -> report(result, value, invocation.complete(unwrap(failure))));
            return;
        }
        invocation.commits.markResultPending();
        BiConsumer<@Nullable Object, @Nullable Throwable> completion = (value, failure) -> invocation
                .completeAsync(unwrap(failure), executor)
                .whenComplete((_, outcome) -> callerOwners.run(() -> report(result, value, outcome)));
        work.whenComplete((value, failure) -> {
            registration.close();
            completion.accept(value, failure);
        });
        if (invocation.operation.guardsStageTransactions()) {
            // The future stays pending, so that PendingInvocations guards the stages until they have ended.
            invocation.interrupter.setCancelAction(() -> completion.accept(null, new CancellationException()));
        } else {
            invocation.interrupter.setCancelAction(() -> work.cancel(true));
        }
    }

    private static CompletableFuture<?> startWork(LockedInvocation invocation, InvocationCallback callback) {
        try {
            return runAdvice(invocation, callback) instanceof CompletionStage<?> stage
                    ? stage.toCompletableFuture()
                    : CompletableFuture.completedFuture(null);
        } catch (Throwable e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static void report(
            CompletableFuture<@Nullable Object> result, @Nullable Object value, @Nullable Throwable failure) {
        if (failure == null) {
            result.complete(value);
        } else {
            result.completeExceptionally(failure);
        }
    }

    private static @Nullable Throwable unwrap(@Nullable Throwable failure) {
        return failure == null ? null : CompletionExceptions.unwrap(failure);
    }
}
