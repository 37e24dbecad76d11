package dev.redlock.store.common;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Issues enqueue timestamps, in microseconds. It follows the wall clock or the timestamps of other clients, whichever
 * is ahead, because a client with a slow wall clock would otherwise always be first in the queue.
 */
final class QueueClock {
    private final LongSupplier wallClockMicros;
    private final AtomicLong offsetFromMonotonicMicros = new AtomicLong(Long.MIN_VALUE);

    QueueClock(LongSupplier wallClockMicros) {
        this.wallClockMicros = wallClockMicros;
    }

    /** Converts a value of {@link System#nanoTime()}. */
    long toTimestamp(long monotonicNanos) {
        observeTimestamp(wallClockMicros.getAsLong());
        return TimeUnit.NANOSECONDS.toMicros(monotonicNanos) + offsetFromMonotonicMicros.get();
    }

    /** Advances this clock to at least {@code timestamp}. Any thread may call it. */
    void observeTimestamp(long timestamp) {
        long offsetMicros = timestamp - TimeUnit.NANOSECONDS.toMicros(System.nanoTime());
        offsetFromMonotonicMicros.accumulateAndGet(offsetMicros, Math::max);
    }
}
