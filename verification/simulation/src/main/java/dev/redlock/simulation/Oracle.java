package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.MILLISECOND;
import static dev.redlock.simulation.EventScheduler.formatMillis;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks the invariants that hold under any fault, on true time and from what callers observe. */
final class Oracle {

    /** The largest error of a conversion between a client's clock and true time. */
    private static final long ROUNDING_NANOS = 10;

    private final EventScheduler scheduler;
    private final LimitationTracker limitations;
    private final RunStatistics statistics;

    /** The leases that are valid, or whose reservation has not ended. */
    private final List<SimAcquire> holders = new ArrayList<>();

    private final Map<String, SimAcquire> lastWriters = new HashMap<>();
    private @Nullable FaultFreeOracle faultFreeOracle;
    private boolean exemptionsEnabled = true;

    Oracle(EventScheduler scheduler, LimitationTracker limitations, RunStatistics statistics) {
        this.scheduler = scheduler;
        this.limitations = limitations;
        this.statistics = statistics;
    }

    void disableExemptions() {
        exemptionsEnabled = false;
    }

    /** Adds the invariants of a run without faults, and disables every exemption. */
    FaultFreeOracle expectNoFaults() {
        disableExemptions();
        faultFreeOracle = new FaultFreeOracle(scheduler, statistics);
        return faultFreeOracle;
    }

    void onCalled(SimAcquire acquire) {
        if (faultFreeOracle != null) {
            faultFreeOracle.onCalled(acquire);
        }
    }

    void onFailed(SimAcquire acquire) {
        long waitedNanos = scheduler.getNanos() - acquire.calledAtNanos;
        if (acquire.state != SimAcquire.State.CANCELLED && waitedNanos < getMinTrueNanos(acquire.spec.timeoutNanos())) {
            scheduler.reportViolation("timeout", acquire + " failed after only " + formatMillis(waitedNanos));
        }
        if (faultFreeOracle != null) {
            faultFreeOracle.onFailed(acquire);
        }
    }

    void onGranted(SimAcquire granted) {
        if (faultFreeOracle != null) {
            faultFreeOracle.onGranted(granted);
        }
        if (!granted.receivedValid) {
            return;
        }
        statistics.addLease(granted.spec);
        if (!granted.spec.shared() && !granted.client.model.hasProposed(granted.token)) {
            statistics.addCoverage("lease by hand-off");
        }
        granted.unknownSettings = limitations.findUnknownSettings(granted.client);
        checkDeadline(granted, granted.validUntilNanos);
        checkTokenOffset(granted);
        holders.removeIf(holder -> !holder.isValid() && getReservedNanos(holder) <= 0);
        for (String key : granted.spec.keys()) {
            for (SimAcquire holder : holders) {
                if (holder.spec.conflictsOn(key, granted.spec)) {
                    reportConflict(holder, granted, key);
                }
            }
            if (!granted.spec.shared()) {
                checkFencing(granted, key);
            }
        }
        holders.add(granted);
    }

    private void reportConflict(SimAcquire holder, SimAcquire granted, String key) {
        if (holder.isValid()) {
            reportUnlessExempt(
                    "exclusion",
                    limitations.findForExclusion(holder, granted, key),
                    () -> granted + " holds " + key + " while " + holder + " is valid");
        } else {
            reportUnlessExempt(
                    "holdAtLeast",
                    limitations.findForReservation(holder, granted, key, getReservedNanos(holder)),
                    () -> granted + " holds " + key + " while " + holder + " reserves it");
        }
    }

    private void checkFencing(SimAcquire granted, String key) {
        SimAcquire previous = lastWriters.put(key, granted);
        if (previous != null && granted.token <= previous.token) {
            reportUnlessExempt(
                    "fencing",
                    limitations.findForFencing(previous, granted, key),
                    () -> granted + " has token " + granted.token + " on " + key + " after " + previous + " had "
                            + previous.token);
        }
    }

    /** After a total data loss, tokens restart from the clocks a lease later, so they must not be that far ahead. */
    private void checkTokenOffset(SimAcquire granted) {
        long offsetNanos = granted.token * 1000 - scheduler.getWallNanos();
        if (offsetNanos > limitations.getMaxLeaseNanos() / 2 && !limitations.wereMostClocksWrong()) {
            scheduler.reportViolation(
                    "token-offset", granted + " has a token that is " + formatMillis(offsetNanos) + " ahead");
        }
    }

    /** Under faults, a caller may receive its lease long after the grant, so only the call is a safe start. */
    private long getReservedNanos(SimAcquire holder) {
        long startNanos = faultFreeOracle == null ? holder.calledAtNanos : holder.completedAtNanos;
        return startNanos + getMinTrueNanos(holder.spec.holdAtLeastNanos()) - scheduler.getNanos();
    }

    void checkDeadline(SimAcquire holder, long deadlineNanos) {
        if (scheduler.getNanos() > holder.validUntilNanos + ROUNDING_NANOS) {
            scheduler.reportViolation(
                    "finality", holder + " is valid again after it expired at " + formatMillis(holder.validUntilNanos));
        }
        long holdAtMostNanos = holder.client.loop.toTrueNanos(holder.spec.holdAtMostNanos());
        if (holdAtMostNanos > 0 && deadlineNanos > holder.completedAtNanos + holdAtMostNanos + ROUNDING_NANOS) {
            scheduler.reportViolation("holdAtMost", holder + " is valid until " + formatMillis(deadlineNanos));
        }
    }

    void onClosing(SimAcquire holder) {
        if (faultFreeOracle != null) {
            faultFreeOracle.onClosing(holder);
        }
        if (!holder.isValid()) {
            statistics.lostLeaseCount++;
            holder.client.loop.scheduleInProcess(MILLISECOND, () -> {
                if (!holder.lossReported) {
                    scheduler.reportViolation("onLost", holder + " was lost, but its callback did not run");
                }
            });
        }
    }

    void reportUnlessExempt(String invariant, @Nullable KnownLimitation limitation, Supplier<String> detail) {
        if (limitation == null || !exemptionsEnabled) {
            scheduler.reportViolation(invariant, detail.get());
        } else {
            scheduler.trace(() -> "EXEMPT by " + limitation + ", " + invariant + ": " + detail.get());
            statistics.addExemption(limitation, invariant);
        }
    }

    /** Returns the shortest true time that a duration can take if two fast clocks measure it in whole milliseconds. */
    static long getMinTrueNanos(long durationNanos) {
        return durationNanos - durationNanos / 50 - 2 * MILLISECOND;
    }
}
