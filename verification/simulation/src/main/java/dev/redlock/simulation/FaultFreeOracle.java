package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.MILLISECOND;
import static dev.redlock.simulation.EventScheduler.formatMillis;

import java.util.ArrayList;
import java.util.List;

/** Checks what holds only without faults: no lost lease, no outage, timely results, fairness and no starvation. */
final class FaultFreeOracle {

    /** Covers a few round trips. */
    private static final long ORDER_TOLERANCE_NANOS = 25 * MILLISECOND;

    /** A split vote is repeated a few times, after delays of up to 100 ms. */
    private static final long MAX_ATTEMPT_NANOS = 600 * MILLISECOND;

    private final EventScheduler scheduler;
    private final RunStatistics statistics;
    private final List<SimAcquire> waiters = new ArrayList<>();
    private boolean arrivalOrderExpected;
    private long maxWaitNanos = AcquireSpec.NO_TIMEOUT;

    FaultFreeOracle(EventScheduler scheduler, RunStatistics statistics) {
        this.scheduler = scheduler;
        this.statistics = statistics;
    }

    /** For runs in which every caller is fair, and wall clocks are correct. */
    void expectArrivalOrder() {
        arrivalOrderExpected = true;
    }

    void expectWaitsBelow(long limitNanos) {
        maxWaitNanos = limitNanos;
    }

    void onCalled(SimAcquire acquire) {
        waiters.add(acquire);
    }

    void onFailed(SimAcquire acquire) {
        checkWaitTime(acquire);
        if (acquire.state == SimAcquire.State.UNAVAILABLE) {
            scheduler.reportViolation("availability", acquire + " failed with LockUnavailableException");
        }
    }

    void onGranted(SimAcquire granted) {
        checkWaitTime(granted);
        if (!arrivalOrderExpected) {
            return;
        }
        for (SimAcquire waiter : waiters) {
            // Waiters measure their wait on clocks that drift.
            long toleranceNanos = ORDER_TOLERANCE_NANOS + (scheduler.getNanos() - waiter.calledAtNanos) / 50;
            if (waiter.spec.timeoutNanos() > 0
                    && waiter.calledAtNanos + toleranceNanos < granted.calledAtNanos
                    && waiter.spec.conflictsOn(granted.spec.keys().getFirst(), granted.spec)) {
                scheduler.reportViolation("fairness", granted + " was granted before " + waiter);
            }
        }
    }

    private void checkWaitTime(SimAcquire acquire) {
        waiters.remove(acquire);
        long waitedNanos = scheduler.getNanos() - acquire.calledAtNanos;
        if (waitedNanos > acquire.client.loop.toTrueNanos(acquire.spec.timeoutNanos()) + MAX_ATTEMPT_NANOS) {
            scheduler.reportViolation("timeout", acquire + " completed only after " + formatMillis(waitedNanos));
        }
        if (maxWaitNanos < AcquireSpec.NO_TIMEOUT) {
            statistics.addMaximum("wait of callers that request again at once, ms", waitedNanos / MILLISECOND);
        }
        if (waitedNanos > maxWaitNanos) {
            scheduler.reportViolation("starvation", acquire + " waited " + formatMillis(waitedNanos));
        }
    }

    void onClosing(SimAcquire holder) {
        long holdAtMostNanos = holder.spec.holdAtMostNanos();
        boolean reachedHoldAtMost = holdAtMostNanos > 0
                && holder.validUntilNanos >= holder.completedAtNanos + Oracle.getMinTrueNanos(holdAtMostNanos);
        if (!holder.isValid() && !reachedHoldAtMost) {
            scheduler.reportViolation("renewal", holder + " was lost without a fault");
        }
    }
}
