package dev.redlock.simulation;

import dev.redlock.spi.EventLoop;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The threads and the monotonic clock of one process. It can be paused, also between two tasks, and terminated. */
final class VirtualLoop implements EventLoop {

    private static final long THREAD_SWITCH_NANOS = 20 * EventScheduler.MICROSECOND;

    /** The pending timers, which are roots for {@link LeakChecker}. */
    final Set<ScheduledTask> timers = new LinkedHashSet<>();

    private final EventScheduler scheduler;
    private final long originNanos;
    private final double clockRate;
    private final Runnable drainListener;
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final Queue<Runnable> afterDrainActions = new ArrayDeque<>();
    private final Queue<Runnable> actionsAfterPause = new ArrayDeque<>();
    private boolean draining;
    private boolean paused;
    private boolean terminated;
    private int tasksUntilTrigger;
    private Runnable trigger = () -> {};

    /** The clock starts at {@code originNanos}, and runs at {@code clockRate} times true speed. */
    VirtualLoop(EventScheduler scheduler, long originNanos, double clockRate, Runnable drainListener) {
        this.scheduler = scheduler;
        this.originNanos = originNanos;
        this.clockRate = clockRate;
        this.drainListener = drainListener;
    }

    @Override
    public long nanoTime() {
        return originNanos + (long) (scheduler.getNanos() * clockRate);
    }

    long toTrueNanos(long durationNanos) {
        return (long) (durationNanos / clockRate);
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        drainTasks();
    }

    @Override
    public void submit(Runnable task) {
        execute(task);
    }

    private void drainTasks() {
        if (draining || !isRunning()) {
            return;
        }
        draining = true;
        while (isRunning() && !tasks.isEmpty()) {
            tasks.remove().run();
            if (tasksUntilTrigger > 0 && --tasksUntilTrigger == 0) {
                trigger.run();
            }
        }
        draining = false;
        drainListener.run();
        while (isRunning() && !afterDrainActions.isEmpty()) {
            afterDrainActions.remove().run();
        }
    }

    boolean isRunning() {
        return !paused && !terminated;
    }

    /** Runs the action on another thread of the process: now, after the pause, or never if it has terminated. */
    void runInProcess(Runnable action) {
        if (isRunning()) {
            action.run();
        } else if (!terminated) {
            actionsAfterPause.add(action);
        }
    }

    /** Like {@link #runInProcess}, after a delay in true time. */
    Timer scheduleInProcess(long delayNanos, Runnable action) {
        return scheduler.schedule(delayNanos, () -> runInProcess(action));
    }

    void pause() {
        paused = true;
    }

    void resume() {
        paused = false;
        // An empty drain would let the oracle read the leases, which invalidates expired ones before the client does.
        if (!tasks.isEmpty() || !afterDrainActions.isEmpty()) {
            drainTasks();
        }
        while (isRunning() && !actionsAfterPause.isEmpty()) {
            actionsAfterPause.remove().run();
        }
    }

    /** Runs a fault directly after that many more tasks, so that it can fall between two steps of the protocol. */
    void triggerAfterTasks(int taskCount, Runnable fault) {
        tasksUntilTrigger = taskCount;
        trigger = fault;
    }

    @Override
    public Timer schedule(long delayNanos, Runnable task) {
        checkInTask("schedule");
        ScheduledTask scheduled = new ScheduledTask(task);
        timers.add(scheduled);
        scheduled.event = scheduleInProcess(toTrueNanos(delayNanos) + 2, () -> execute(scheduled));
        return scheduled;
    }

    @Override
    public void runAfterDrain(Runnable action) {
        checkInTask("runAfterDrain");
        afterDrainActions.add(action);
    }

    private void checkInTask(String methodName) {
        if (!draining) {
            scheduler.reportViolation("threading", methodName + " was called outside a task of the event loop");
        }
    }

    @Override
    public void completeAfter(long delayNanos, CompletableFuture<Void> future) {
        Timer timer = scheduleInProcess(toTrueNanos(delayNanos), () -> future.complete(null));
        var _ = future.thenRun(timer::cancel);
    }

    @Override
    public Executor getCompletionExecutor() {
        return task -> scheduleInProcess(THREAD_SWITCH_NANOS, task);
    }

    @Override
    public Executor getLossCallbackExecutor() {
        return getCompletionExecutor();
    }

    @Override
    public void close() {
        terminated = true;
    }

    final class ScheduledTask implements Runnable, Timer {
        final Runnable task;
        private Timer event = Timer.NONE;

        private ScheduledTask(Runnable task) {
            this.task = task;
        }

        @Override
        public void run() {
            if (timers.remove(this)) {
                task.run();
            }
        }

        @Override
        public void cancel() {
            timers.remove(this);
            event.cancel();
        }
    }
}
