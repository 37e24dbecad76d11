package dev.redlock.spi.support;

/** Monotonic clocks may run 1% fast or slow. A holder subtracts that margin, and whoever waits for it adds it. */
public final class ClockDrift {
    private ClockDrift() {}

    /** Returns how long a holder may rely on a grant of this duration. */
    public static long subtractMargin(long durationNanos) {
        return durationNanos - durationNanos / 100 - 1;
    }

    /** Returns how long others must wait until a grant of this duration has ended. */
    public static long addMargin(long durationNanos) {
        return durationNanos + durationNanos / 100 + 1;
    }
}
