package dev.redlock.internal.loop;

import dev.redlock.spi.EventLoop;
import dev.redlock.spi.support.DaemonThreadFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An event loop that uses flat combining: a store's thread or the timer thread that finds the loop idle drains the task
 * queue itself, which saves a thread switch per response. No thread ever blocks to enter the loop.
 *
 * <p>An application thread only appends to a lock-free queue and unparks the dispatcher thread. Neither step takes
 * ownership of anything, so an {@link Error} between or inside them at most delays that one task until the next drain.
 */
public final class CombiningLoop implements EventLoop {
    private static final Logger log = LoggerFactory.getLogger(CombiningLoop.class);

    /** Bounds how long a store's thread is kept from its I/O. */
    private static final int MAX_TASKS_PER_DRAIN = 512;

    /** Waking this many callers would keep a store's thread from its I/O, so the dispatcher does it. */
    private static final int MIN_OFFLOADED_ACTIONS = 16;

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<List<Runnable>> offloadedActions = new ConcurrentLinkedQueue<>();

    /** The store's thread that parked last, while it is parked. */
    private final AtomicReference<@Nullable Thread> standbyThread = new AtomicReference<>();

    private final AtomicBoolean draining = new AtomicBoolean();
    private final ScheduledThreadPoolExecutor timers =
            new ScheduledThreadPoolExecutor(1, new DaemonThreadFactory("watchdog"));
    private final CallbackExecutors callbacks = new CallbackExecutors();
    private final ThreadFactory dispatcherFactory = new DaemonThreadFactory("loop");
    private final Thread dispatcher = dispatcherFactory.newThread(this::runDispatcher);
    private final Runnable dispatchTask;
    private @Nullable List<Runnable> afterDrainActions;
    private volatile boolean closed;

    public CombiningLoop() {
        timers.setRemoveOnCancelPolicy(true);
        timers.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        dispatchTask = this::dispatchOnce;
        dispatcher.start();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public void execute(Runnable task) {
        if (Thread.currentThread().isVirtual()) {
            // If it were unmounted during a drain, renewals would stall until a carrier thread was free.
            submit(task);
            return;
        }
        tasks.add(task);
        drainOnStoreThread();
    }

    private void drainOnStoreThread() {
        List<Runnable> actions = drainTasks();
        if (actions.size() < MIN_OFFLOADED_ACTIONS) {
            actions.forEach(CombiningLoop::runTask);
        } else {
            offloadedActions.add(actions);
            signalDispatcher();
        }
    }

    @Override
    public void submit(Runnable task) {
        tasks.add(task);
        if (!draining.get()) {
            Thread standby = standbyThread.get();
            if (standby != null) {
                LockSupport.unpark(standby);
            } else {
                signalDispatcher();
            }
        }
    }

    @Override
    public void parkStoreThread(long timeoutNanos) {
        Thread thread = Thread.currentThread();
        standbyThread.set(thread);
        LockSupport.parkNanos(this, timeoutNanos);
        // A task that was submitted while this thread was on standby is queued by now.
        standbyThread.compareAndSet(thread, null);
        if (!tasks.isEmpty()) {
            drainOnStoreThread();
        }
    }

    /** Runs queued tasks unless another thread is doing so, and returns the actions that they deferred. */
    private List<Runnable> drainTasks() {
        if (draining.get() || !draining.compareAndSet(false, true)) {
            return List.of();
        }
        try {
            for (int i = 0; i < MAX_TASKS_PER_DRAIN; i++) {
                Runnable task = tasks.poll();
                if (task == null) {
                    break;
                }
                runTask(task);
            }
            List<Runnable> actions = afterDrainActions;
            afterDrainActions = null;
            return actions == null ? List.of() : actions;
        } finally {
            draining.set(false);
            // Threads that queued a task during this drain did not signal.
            if (!tasks.isEmpty()) {
                signalDispatcher();
            }
        }
    }

    private void signalDispatcher() {
        if (closed) {
            dispatcherFactory.newThread(dispatchTask).start();
        } else {
            LockSupport.unpark(dispatcher);
        }
    }

    private void runDispatcher() {
        while (!closed) {
            runTask(dispatchTask);
            // A task may have consumed the permit by blocking, as on a log appender's lock.
            if (!closed && offloadedActions.isEmpty() && (tasks.isEmpty() || draining.get())) {
                var _ = Thread.interrupted(); // A set flag would turn the park into a spin.
                LockSupport.park(this);
            }
        }
        dispatchOnce();
        // Last, because the actions that were still queued submit the application's continuations.
        callbacks.shutdown();
    }

    private void dispatchOnce() {
        drainTasks().forEach(CombiningLoop::runTask);
        for (List<Runnable> actions; (actions = offloadedActions.poll()) != null; ) {
            actions.forEach(CombiningLoop::runTask);
        }
    }

    private static void runTask(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            log.error("An event loop task failed", e);
        }
    }

    @Override
    public Timer schedule(long delayNanos, Runnable task) {
        ScheduledTask scheduled = new ScheduledTask(task);
        try {
            scheduled.future = timers.schedule(() -> execute(scheduled), delayNanos, TimeUnit.NANOSECONDS);
            return scheduled;
        } catch (RejectedExecutionException loopClosed) {
            return Timer.NONE;
        }
    }

    @Override
    public void runAfterDrain(Runnable action) {
        if (afterDrainActions == null) {
            afterDrainActions = new ArrayList<>();
        }
        afterDrainActions.add(action);
    }

    @Override
    public void completeAfter(long delayNanos, CompletableFuture<Void> future) {
        var _ = future.completeOnTimeout(null, delayNanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public Executor getCompletionExecutor() {
        return callbacks::runCompletion;
    }

    @Override
    public Executor getLossCallbackExecutor() {
        return callbacks::runLossCallback;
    }

    @Override
    public void close() {
        closed = true;
        timers.shutdown();
        LockSupport.unpark(dispatcher);
    }

    /** Checks for cancellation inside the loop, because the timer thread may have queued the task already. */
    private static final class ScheduledTask implements Runnable, Timer {
        private final Runnable task;
        private @Nullable Future<?> future;

        ScheduledTask(Runnable task) {
            this.task = task;
        }

        @Override
        public void run() {
            if (future != null) {
                task.run();
            }
        }

        @Override
        public void cancel() {
            if (future != null) {
                future.cancel(false);
                future = null;
            }
        }
    }
}
