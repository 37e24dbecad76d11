package dev.redlock.store.jdbc;

import dev.redlock.spi.support.ClockDrift;
import dev.redlock.store.jdbc.ClaimRow.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Decides when another client's lease has ended: once this client has seen one version of its row for the whole lease,
 * on its monotonic clock. The holder counts from before it wrote that version, so no wall clock is involved.
 */
final class LeaseExpiryTracker {
    /** Far longer than a waiter's polling interval. */
    private static final long RETENTION_NANOS = Duration.ofSeconds(5).toNanos();

    private final Map<String, Observation> observations = new ConcurrentHashMap<>();

    private record Observation(long firstSeenNanos, long lastSeenNanos) {}

    /** Records rows that have just been read, and returns those whose lease has ended unless their version changes. */
    List<ClaimRow> findExpired(List<ClaimRow> rows) {
        long nowNanos = System.nanoTime();
        List<ClaimRow> expired = new ArrayList<>();
        for (ClaimRow row : rows) {
            if (row.state() == State.HOLDING) {
                long firstSeenNanos = observations
                        .merge(
                                row.getVersionId(),
                                new Observation(nowNanos, nowNanos),
                                (previous, _) -> new Observation(previous.firstSeenNanos(), nowNanos))
                        .firstSeenNanos();
                if (nowNanos - firstSeenNanos
                        >= ClockDrift.addMargin(TimeUnit.MICROSECONDS.toNanos(row.leaseMicros()))) {
                    expired.add(row);
                }
            }
        }
        return expired;
    }

    /** Removes the versions that neither a waiter nor the sweep that began at this time has seen recently. */
    void removeUnobserved(long sweepStartNanos) {
        observations.values().removeIf(seen -> sweepStartNanos - seen.lastSeenNanos() > RETENTION_NANOS);
    }
}
