package dev.redlock.internal.loop;

import dev.redlock.spi.support.DaemonThreadFactory;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The thread pools that run application code, so that it never runs in the event loop. */
final class CallbackExecutors {
    private static final int THREADS_PER_POOL = 32;

    private final ThreadPoolExecutor lossCallbacks = new ThreadPoolExecutor(
            THREADS_PER_POOL,
            THREADS_PER_POOL,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DaemonThreadFactory("lost"));

    // A ForkJoinPool adds a thread when a continuation joins another future, so that cannot deadlock.
    private final ForkJoinPool completions = new ForkJoinPool(THREADS_PER_POOL, CompletionThread::new, null, true);

    CallbackExecutors() {
        lossCallbacks.allowCoreThreadTimeOut(true);
    }

    void runCompletion(Runnable task) {
        runOn(completions, task);
    }

    void runLossCallback(Runnable task) {
        runOn(lossCallbacks, task);
    }

    /** Tasks that are queued still run. Each later one gets a thread of its own. */
    void shutdown() {
        completions.shutdown();
        lossCallbacks.shutdown();
    }

    private static void runOn(Executor pool, Runnable task) {
        try {
            pool.execute(task);
        } catch (RejectedExecutionException poolShutDown) {
            Thread.ofVirtual().name("redlock-async").start(task);
        }
    }

    private static final class CompletionThread extends ForkJoinWorkerThread {
        CompletionThread(ForkJoinPool pool) {
            super(pool);
            setName("redlock-async");
        }
    }
}
