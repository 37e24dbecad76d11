package dev.redlock.internal.client;

/** Compares readings of the monotonic clock by their difference, because the clock may wrap. */
final class MonotonicTime {
    private MonotonicTime() {}

    static long min(long firstNanos, long secondNanos) {
        return firstNanos - secondNanos < 0 ? firstNanos : secondNanos;
    }

    static long max(long firstNanos, long secondNanos) {
        return firstNanos - secondNanos < 0 ? secondNanos : firstNanos;
    }
}
