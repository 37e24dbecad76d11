package dev.redlock.testbed;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** Threads and waiting, for tests that run side by side on a loaded machine. */
public final class TestConcurrency {
    /** A timeout that elapses only if the test has failed. */
    public static final Duration TIMEOUT = Duration.ofSeconds(60);

    private static final Semaphore PROCESSORS = new Semaphore(1, true);

    private TestConcurrency() {}

    /** A thread and its outcome. */
    public record Task<T>(Thread thread, CompletableFuture<T> outcome) {
        public T result() {
            return TestConcurrency.result(outcome);
        }
    }

    /** The work of one of several threads. */
    public interface Work {
        void run(int thread) throws Exception;
    }

    public static ConditionFactory awaitCondition() {
        return Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(TIMEOUT);
    }

    /** Repeats the assertions until they pass. */
    public static void waitUntil(ThrowingRunnable assertions) {
        awaitCondition().untilAsserted(assertions);
    }

    /** Fails as soon as the condition is false during this time. */
    public static void assertRemainsTrue(Duration time, Callable<Boolean> condition) {
        long start = System.nanoTime();
        awaitCondition()
                .failFast(() -> !condition.call())
                .until(() -> since(start).compareTo(time) >= 0);
    }

    public static Duration since(long nanoTime) {
        return Duration.ofNanos(System.nanoTime() - nanoTime);
    }

    public static <T extends @Nullable Object> Task<T> runInThread(Callable<T> work) {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        Thread thread = Thread.ofPlatform().daemon().start(() -> {
            try {
                outcome.complete(work.call());
            } catch (Throwable failure) {
                outcome.completeExceptionally(failure);
            }
        });
        return new Task<>(thread, outcome);
    }

    public static void runInThreads(int count, Work work) {
        List<Task<Integer>> tasks = IntStream.range(0, count)
                .mapToObj(thread -> runInThread(() -> {
                    work.run(thread);
                    return thread;
                }))
                .toList();
        tasks.forEach(Task::result);
    }

    /** Like {@link #runInThreads}, for CPU-bound threads. Several such groups at once would delay lease renewals. */
    public static void runInBusyThreads(int count, Work work) {
        PROCESSORS.acquireUninterruptibly();
        try {
            runInThreads(count, work);
        } finally {
            PROCESSORS.release();
        }
    }

    /** Returns the future's value, or throws its own exception. */
    public static <T extends @Nullable Object> T result(Future<T> future) {
        try {
            return future.get(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            throw new AssertionError(e);
        } catch (InterruptedException | TimeoutException e) {
            throw new AssertionError(e);
        }
    }
}
