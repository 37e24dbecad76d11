package dev.redlock.internal.quorum.transport;

/** The round trips of one node. */
public final class LatencyTracker {
    private static final int TICKS_PER_WINDOW = 12;

    /** The keys that a node processes in about this time are one script call. */
    private static final long CALL_DURATION_NANOS = 3_000_000;

    static final int KEYS_PER_CALL = 256;
    private static final int MAX_CALLS_PER_SHARE = 32;

    private long previousMinNanos;
    private long currentMinNanos = Long.MAX_VALUE;
    private int tickCount;
    private long callCount;
    private long totalNanos;
    private boolean slow;

    void recordCall(long elapsedNanos) {
        slow = false;
        currentMinNanos = Math.min(currentMinNanos, elapsedNanos);
        callCount++;
        totalNanos += elapsedNanos;
    }

    void tick() {
        if (++tickCount % TICKS_PER_WINDOW == 0 && currentMinNanos != Long.MAX_VALUE) {
            previousMinNanos = currentMinNanos;
            currentMinNanos = Long.MAX_VALUE;
        }
    }

    /** Returns the fastest call of the last few seconds, which excludes the processing time of large batches. */
    public long getRoundTripNanos() {
        return Math.min(previousMinNanos, currentMinNanos);
    }

    /** Like {@link #getRoundTripNanos}, but also during the first seconds, which include a cold start. */
    public long getMeasuredRoundTripNanos() {
        return previousMinNanos == 0 && callCount > 0 ? currentMinNanos : getRoundTripNanos();
    }

    /** Returns how many renewals, or other requests, keep the node busy for about as long as a round trip takes. */
    public int computeKeysPerShare() {
        return KEYS_PER_CALL * Math.clamp(getMeasuredRoundTripNanos() / CALL_DURATION_NANOS, 1, MAX_CALLS_PER_SHARE);
    }

    /** Records that the node has delayed a caller. Its next response clears that. */
    public void markSlow() {
        slow = true;
    }

    public boolean isSlow() {
        return slow;
    }

    public long getCallCount() {
        return callCount;
    }

    public long getTotalNanos() {
        return totalNanos;
    }
}
