package dev.redlock.store.common;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs blocking calls on virtual threads, a limited number at once. Calls for the same list of keys run in submission
 * order, so a release follows its attempt, and a fair waiter is enqueued before the previous local holder releases.
 */
final class CallExecutor {
    private static final CompletableFuture<Void> COMPLETED = CompletableFuture.completedFuture(null);

    private final ExecutorService threads;
    private final Semaphore permits;
    private final long timeoutNanos;
    private final Map<List<String>, CompletableFuture<Void>> lastTaskByKeys = new ConcurrentHashMap<>();
    private volatile long lastSuccessNanos = System.nanoTime();
    private volatile long lastFailureNanos;

    CallExecutor(String storeName, int maxConcurrentCalls, Duration timeout) {
        this.threads = Executors.newThreadPerTaskExecutor(Thread.ofVirtual()
                .name("redlock-" + storeName)
                .inheritInheritableThreadLocals(false)
                .factory());
        this.permits = new Semaphore(maxConcurrentCalls, true);
        this.timeoutNanos = timeout.toNanos();
        this.lastFailureNanos = lastSuccessNanos - timeoutNanos;
    }

    /**
     * Submits a call that fails after the timeout. While other calls succeed and none fails, its time in the queue does
     * not count. So a burst is slow but succeeds, and an outage leaves no backlog: a failed call is not started.
     */
    <T> CompletableFuture<T> submitWithTimeout(List<String> keys, Callable<T> call) {
        CompletableFuture<T> result = new CompletableFuture<>();
        failIfStalled(result, timeoutNanos);
        enqueueTask(keys, () -> {
            if (!result.isDone()) {
                runCall(call, result.orTimeout(timeoutNanos, TimeUnit.NANOSECONDS));
            }
        });
        return result;
    }

    /** Submits a call that is made however long it has to wait. */
    <T> CompletableFuture<T> submit(List<String> keys, Callable<T> call) {
        CompletableFuture<T> result = new CompletableFuture<>();
        enqueueTask(keys, () -> runCall(call, result));
        return result;
    }

    /** Interrupts the running calls, and starts no others. */
    void shutdownNow() {
        threads.shutdownNow();
    }

    private <T> void runCall(Callable<T> call, CompletableFuture<T> result) {
        try {
            T value = call.call();
            lastSuccessNanos = System.nanoTime();
            result.complete(value);
        } catch (Throwable failure) {
            lastFailureNanos = System.nanoTime();
            result.completeExceptionally(failure);
        }
    }

    private void failIfStalled(CompletableFuture<?> result, long delayNanos) {
        // The timeout of a copy is cancelled as soon as the result completes.
        var _ = result.copy().orTimeout(delayNanos, TimeUnit.NANOSECONDS).whenComplete((_, _) -> {
            if (result.isDone()) {
                return;
            }
            long nowNanos = System.nanoTime();
            long remainingNanos = lastSuccessNanos + timeoutNanos - nowNanos;
            if (remainingNanos > 0 && nowNanos - lastFailureNanos > timeoutNanos) {
                failIfStalled(result, remainingNanos);
            } else {
                result.completeExceptionally(new TimeoutException());
            }
        });
    }

    private void enqueueTask(List<String> keys, Runnable task) {
        CompletableFuture<Void> completion = new CompletableFuture<>();
        CompletableFuture<Void> previous = lastTaskByKeys.put(keys, completion);
        var _ = (previous == null ? COMPLETED : previous)
                .thenRunAsync(
                        () -> {
                            try {
                                runWithPermit(task);
                            } finally {
                                lastTaskByKeys.remove(keys, completion);
                                completion.complete(null);
                            }
                        },
                        threads);
    }

    private void runWithPermit(Runnable task) {
        try {
            permits.acquire();
        } catch (InterruptedException shutdown) {
            Thread.currentThread().interrupt();
            return;
        }
        try {
            task.run();
        } finally {
            permits.release();
        }
    }
}
