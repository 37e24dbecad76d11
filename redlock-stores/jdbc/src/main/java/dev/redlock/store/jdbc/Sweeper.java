package dev.redlock.store.jdbc;

import dev.redlock.store.jdbc.ClaimRow.State;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Expires the leases of crashed holders before anyone asks for their keys, and purges rows that are not live. Only the
 * heartbeat thread sweeps.
 */
final class Sweeper {
    private static final Logger log = LoggerFactory.getLogger(Sweeper.class);
    private static final long PURGE_INTERVAL_NANOS = Duration.ofMillis(200).toNanos();

    /** Start-up waits for another client's lease only if it is no longer than this, or than the own lease. */
    private static final long MAX_START_DELAY_NANOS = Duration.ofMinutes(1).toNanos();

    private final ClaimTable table;
    private final LeaseExpiryTracker expiryTracker;
    private final long leaseNanos;
    private long lastScanNanos;
    private long scanDurationNanos;
    private volatile boolean purgeRequested;

    /** The versions that were overdue at the first sweep and still exist; null before that sweep. */
    private volatile @Nullable Set<String> overdueAtStart;

    Sweeper(ClaimTable table, LeaseExpiryTracker expiryTracker, Duration lease) {
        this.table = table;
        this.expiryTracker = expiryTracker;
        this.leaseNanos = lease.toNanos();
    }

    void requestPurge() {
        purgeRequested = true;
    }

    /** Until then, a process that tries once and exits would be refused by a crashed holder in every run. */
    boolean hasResolvedOverdueLeases() {
        Set<String> remaining = overdueAtStart;
        return remaining != null && remaining.isEmpty();
    }

    /** Returns the time until the next call. */
    Duration sweepIfDue() throws SQLException {
        long intervalNanos = purgeRequested ? getPollIntervalNanos() : leaseNanos / 10;
        // On a large table, scanning takes at most a tenth of the time.
        intervalNanos = Math.max(intervalNanos, Math.min(10 * scanDurationNanos, leaseNanos / 3));
        if (overdueAtStart == null || System.nanoTime() - lastScanNanos >= intervalNanos) {
            sweep();
        }
        return Duration.ofNanos(getPollIntervalNanos());
    }

    private void sweep() throws SQLException {
        purgeRequested = false;
        long startNanos = System.nanoTime();
        List<ClaimRow> rows = table.findSweepCandidates();
        scanDurationNanos = System.nanoTime() - startNanos;

        List<ClaimRow> expired = expiryTracker.findExpired(rows);
        expiryTracker.removeUnobserved(startNanos);
        table.expire(expired);
        if (!expired.isEmpty()) {
            requestPurge();
        }
        table.restartReservations(rows.stream()
                .filter(row -> row.live() && row.state() == State.RELEASED)
                .toList());
        table.purge(rows.stream().filter(row -> !row.live()).toList());
        updateOverdueAtStart(rows);
        // Set last, so that a failed sweep is repeated and the heartbeat keeps reporting the outage.
        lastScanNanos = startNanos;
    }

    private void updateOverdueAtStart(List<ClaimRow> rows) {
        Set<String> previous = overdueAtStart;
        Set<String> remaining = rows.stream()
                .filter(row -> row.state() == State.HOLDING
                        && row.overdue()
                        && TimeUnit.MICROSECONDS.toNanos(row.leaseMicros() - 1)
                                < Math.max(leaseNanos, MAX_START_DELAY_NANOS))
                .map(ClaimRow::getVersionId)
                .filter(versionId -> previous == null || previous.contains(versionId))
                .collect(Collectors.toSet());
        if (previous == null && !remaining.isEmpty()) {
            log.info("Waiting one lease to confirm that {} overdue leases in the table have ended", remaining.size());
        }
        overdueAtStart = remaining;
    }

    private long getPollIntervalNanos() {
        return Math.min(PURGE_INTERVAL_NANOS, leaseNanos / 10);
    }
}
