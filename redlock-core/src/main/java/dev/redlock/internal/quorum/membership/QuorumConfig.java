package dev.redlock.internal.quorum.membership;

import dev.redlock.spi.support.ClockDrift;
import java.util.concurrent.TimeUnit;

/**
 * The settings of one client that the protocol uses.
 *
 * @param skipRecoveryWait whether a node that has lost its state may vote at once, which is unsafe
 */
public record QuorumConfig(long leaseNanos, boolean skipRecoveryWait) {

    public long getLeaseMillis() {
        return roundUpToMillis(leaseNanos);
    }

    /** Returns how long others must observe one of this client's records before its lease has certainly ended. */
    public long getLeaseSpanMillis() {
        return roundUpToMillis(ClockDrift.addMargin(leaseNanos));
    }

    public static long roundUpToMillis(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(nanos + 999_999);
    }
}
