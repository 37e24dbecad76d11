package dev.redlock.internal.client;

import dev.redlock.spi.EventLoop;
import java.util.LinkedHashSet;
import java.util.Set;

/** One timer for all grants of a client, which saves a timer per lease. Only loop tasks use it. */
final class Watchdog {
    private static final long MIN_SCAN_INTERVAL_NANOS = 1_000_000;

    /** The interval grows with the number of grants, so that scans take a bounded share of the time. */
    private static final long SCAN_INTERVAL_PER_GRANT_NANOS = 2_000;

    /** Something that the watchdog inspects in each scan. */
    interface Target {
        /** Does the work that is due, and returns when more will be. It must not unregister a target. */
        long inspect(long nowNanos);
    }

    private final EventLoop loop;
    private final long leaseNanos;
    private final Set<Target> targets = new LinkedHashSet<>();
    private EventLoop.Timer timer = EventLoop.Timer.NONE;
    private boolean scanScheduled;
    private long nextScanNanos;
    private long earliestScanNanos;

    Watchdog(EventLoop loop, long leaseNanos) {
        this.loop = loop;
        this.leaseNanos = leaseNanos;
        this.earliestScanNanos = loop.nanoTime();
    }

    long getLeaseNanos() {
        return leaseNanos;
    }

    /** Adds the target if it is absent, and makes sure of a scan at about {@code dueNanos} or earlier. */
    void registerTarget(Target target, long dueNanos) {
        targets.add(target);
        scheduleScan(dueNanos);
    }

    void unregisterTarget(Target target) {
        targets.remove(target);
    }

    void stop() {
        timer.cancel();
    }

    private void scheduleScan(long dueNanos) {
        long scanNanos = MonotonicTime.max(dueNanos, earliestScanNanos);
        if (!scanScheduled || scanNanos - nextScanNanos < 0) {
            timer.cancel();
            scanScheduled = true;
            nextScanNanos = scanNanos;
            timer = loop.schedule(scanNanos - loop.nanoTime(), this::scanTargets);
        }
    }

    private void scanTargets() {
        scanScheduled = false;
        long nowNanos = loop.nanoTime();
        long intervalNanos = MIN_SCAN_INTERVAL_NANOS + targets.size() * SCAN_INTERVAL_PER_GRANT_NANOS;
        earliestScanNanos = nowNanos + Math.min(leaseNanos / 20, intervalNanos);
        long dueNanos = nowNanos + leaseNanos;
        for (Target target : targets) {
            dueNanos = MonotonicTime.min(dueNanos, target.inspect(nowNanos));
        }
        if (!targets.isEmpty()) {
            scheduleScan(dueNanos);
        }
    }
}
