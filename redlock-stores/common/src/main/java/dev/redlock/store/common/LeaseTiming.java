package dev.redlock.store.common;

import dev.redlock.spi.support.ClockDrift;
import java.time.Duration;

/** The clock arithmetic of leases. */
public final class LeaseTiming {
    private static final Duration MAX_CALL_TIMEOUT = Duration.ofSeconds(5);

    private LeaseTiming() {}

    /** Returns the monotonic time until which a holder may rely on a record that the server keeps for {@code ttl}. */
    public static long computeDeadlineNanos(long sentAtNanos, Duration ttl) {
        return sentAtNanos + ClockDrift.subtractMargin(ttl.toNanos());
    }

    /** Returns how long a call may take before it counts as an outage. */
    public static Duration computeCallTimeout(Duration lease) {
        return lease.compareTo(MAX_CALL_TIMEOUT) < 0 ? lease : MAX_CALL_TIMEOUT;
    }
}
