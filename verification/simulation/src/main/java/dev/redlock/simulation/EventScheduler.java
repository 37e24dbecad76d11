package dev.redlock.simulation;

import dev.redlock.spi.EventLoop;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs events in the order of true time, which counts nanoseconds from the start. No client or node can read it. */
final class EventScheduler {

    static final long MICROSECOND = 1_000;
    static final long MILLISECOND = 1_000 * MICROSECOND;
    static final long SECOND = 1_000 * MILLISECOND;
    static final long HOUR = 3600 * SECOND;
    static final long YEAR = 365 * 24 * HOUR;

    /** The value of a correct wall clock at the start of a run, which gives tokens their real magnitude. */
    private static final long EPOCH_NANOS = 1_800_000_000L * SECOND;

    private static final int MAX_EVENT_COUNT = 5_000_000;

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final @Nullable Consumer<String> traceSink;
    private long nowNanos;
    private long eventCount;
    private @Nullable Violation violation;

    EventScheduler(@Nullable Consumer<String> traceSink) {
        this.traceSink = traceSink;
    }

    long getNanos() {
        return nowNanos;
    }

    long getWallNanos() {
        return EPOCH_NANOS + nowNanos;
    }

    EventLoop.Timer schedule(long delayNanos, Runnable action) {
        Event event = new Event(nowNanos + Math.max(0, delayNanos), eventCount++, action);
        events.add(event);
        return event;
    }

    void runFor(long durationNanos) {
        var _ = runUntil(() -> false, durationNanos);
    }

    /** Returns whether the condition became true within the timeout. */
    boolean runUntil(BooleanSupplier condition, long timeoutNanos) {
        long deadlineNanos = nowNanos + timeoutNanos;
        while (violation == null && !condition.getAsBoolean()) {
            Event next = events.peek();
            if (next == null || next.dueNanos > deadlineNanos) {
                nowNanos = deadlineNanos;
                return false;
            }
            nowNanos = events.remove().dueNanos;
            if (next.action != null) {
                next.action.run();
            }
            if (eventCount > MAX_EVENT_COUNT) {
                reportViolation("progress", "the run has scheduled more than " + MAX_EVENT_COUNT + " events");
            }
        }
        if (violation != null) {
            throw violation;
        }
        return true;
    }

    /** Runs until the condition is true, and throws a violation of the invariant if the timeout expires first. */
    void expectWithin(long timeoutNanos, BooleanSupplier condition, String invariant, Supplier<String> detail) {
        if (!runUntil(condition, timeoutNanos)) {
            throw createViolation(invariant, detail.get());
        }
    }

    /** Ends the run after the current event. It does not throw, because a future could swallow the exception. */
    void reportViolation(String invariant, String detail) {
        if (violation == null) {
            violation = createViolation(invariant, detail);
        }
    }

    private Violation createViolation(String invariant, String detail) {
        trace(() -> "VIOLATION of " + invariant + ": " + detail);
        return new Violation(invariant, detail);
    }

    void trace(Supplier<String> line) {
        if (traceSink != null) {
            traceSink.accept(String.format(Locale.ROOT, "%12s  %s", formatMillis(nowNanos), line.get()));
        }
    }

    static String formatMillis(long nanos) {
        return String.format(Locale.ROOT, "%.3f ms", nanos / 1e6);
    }

    private static final class Event implements Comparable<Event>, EventLoop.Timer {
        final long dueNanos;
        final long sequence;

        @Nullable
        Runnable action;

        Event(long dueNanos, long sequence, Runnable action) {
            this.dueNanos = dueNanos;
            this.sequence = sequence;
            this.action = action;
        }

        @Override
        public int compareTo(Event other) {
            return dueNanos != other.dueNanos
                    ? Long.compare(dueNanos, other.dueNanos)
                    : Long.compare(sequence, other.sequence);
        }

        @Override
        public void cancel() {
            action = null;
        }
    }
}
