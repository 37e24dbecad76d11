package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.QuorumRule;
import dev.redlock.spi.support.ClockDrift;

/** Until when each node backs one attempt, on this client's clock. The lease lasts while a quorum does. */
final class QuorumDeadline {
    private final long validityNanos;
    private final long originNanos;

    /** Counted from the origin, so that they still compare when the clock wraps. */
    private final long[] backedUntilNanos;

    QuorumDeadline(int nodeCount, long leaseNanos, long nowNanos) {
        this.validityNanos = ClockDrift.subtractMargin(leaseNanos);
        this.originNanos = nowNanos;
        this.backedUntilNanos = new long[nodeCount];
    }

    void recordGrant(int nodeIndex, boolean voter, long sentNanos, long nowNanos) {
        // A recovering node may have lost another holder's record, so it can only extend a grant that still counts.
        if (voter || backedUntilNanos[nodeIndex] > nowNanos - originNanos) {
            backedUntilNanos[nodeIndex] =
                    Math.max(backedUntilNanos[nodeIndex], sentNanos - originNanos + validityNanos);
        }
    }

    /** The node backs another holder. */
    void recordRefusal(int nodeIndex) {
        backedUntilNanos[nodeIndex] = 0;
    }

    long computeDeadlineNanos(QuorumRule rule) {
        long deadline = 0;
        for (long candidate : backedUntilNanos) {
            if (candidate > deadline && rule.isQuorum(selectNodesBackingUntil(candidate))) {
                deadline = candidate;
            }
        }
        return originNanos + deadline;
    }

    private int selectNodesBackingUntil(long time) {
        int nodes = 0;
        for (int index = 0; index < backedUntilNanos.length; index++) {
            nodes |= backedUntilNanos[index] >= time ? 1 << index : 0;
        }
        return nodes;
    }
}
