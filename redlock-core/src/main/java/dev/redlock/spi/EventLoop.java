package dev.redlock.spi;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;

/** Runs the tasks of one client and its store one at a time, in order, so that they need no locks. Tasks never block. */
public interface EventLoop {

    /** Reads the monotonic clock, from any thread. */
    long nanoTime();

    /**
     * Queues a task, from a task or a store's thread. It never runs inside another task. If the loop is idle, the calling
     * thread may run the queued tasks before this returns, so it must hold no lock that a task needs.
     */
    void execute(Runnable task);

    /** Queues a task from an application thread, which never runs tasks, because its stack may be nearly full. */
    void submit(Runnable task);

    /**
     * Parks a store's idle thread until it is unparked or the timeout elapses; it may also return early. The loop may wake
     * it to run submitted tasks, which saves a thread switch if those tasks give that thread its next work.
     */
    default void parkStoreThread(long timeoutNanos) {
        LockSupport.parkNanos(this, timeoutNanos);
    }

    /** Queues a task after a delay. Only a task may call this. */
    Timer schedule(long delayNanos, Runnable task);

    /** Runs a short action, such as waking a thread, outside the loop after the queued tasks. Only a task may call this. */
    void runAfterDrain(Runnable action);

    /** Completes the future after a delay, unless it is done by then. Unlike a timer, it also works after a close. */
    void completeAfter(long delayNanos, CompletableFuture<Void> future);

    /** Returns the executor on which the application's futures complete. */
    Executor getCompletionExecutor();

    /** Returns the executor for loss callbacks. It is separate, so that slow continuations cannot delay them. */
    Executor getLossCallbackExecutor();

    /** Stops the timers and threads. Tasks still run, so that late callers get a result. */
    void close();

    /** A scheduled task. */
    interface Timer {
        Timer NONE = () -> {};

        /** Called from a task, it guarantees that the scheduled task does not run. */
        void cancel();
    }
}
