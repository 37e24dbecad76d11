package dev.redlock.internal.client;

import dev.redlock.spi.LockMode;
import java.time.Duration;
import java.util.List;

/** The keys and options of a lock. */
record LockSpec(
        List<String> keys,
        LockMode mode,
        boolean fair,
        long holdAtLeastNanos,
        long holdAtMostNanos,
        boolean backgroundRelease) {
    private static final long CENTURY_SECONDS = 36_500L * 24 * 60 * 60;

    /** Longer than any process runs, and short enough for clock arithmetic not to overflow. */
    static final long UNLIMITED_NANOS = CENTURY_SECONDS * 1_000_000_000;

    LockSpec {
        if (holdAtLeastNanos > holdAtMostNanos) {
            throw new IllegalArgumentException("holdAtLeast (" + Duration.ofNanos(holdAtLeastNanos)
                    + ") must not be longer than holdAtMost (" + Duration.ofNanos(holdAtMostNanos) + ").");
        }
    }

    static LockSpec createExclusive(List<String> keys) {
        return new LockSpec(keys, LockMode.EXCLUSIVE, false, 0, UNLIMITED_NANOS, false);
    }

    /** Converts a duration argument, capped at {@link #UNLIMITED_NANOS}. */
    static long toNanos(String parameterName, Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException(parameterName + " must not be negative, but is " + duration + ".");
        }
        return duration.toSeconds() >= CENTURY_SECONDS ? UNLIMITED_NANOS : duration.toNanos();
    }

    boolean isShared() {
        return mode.isShared();
    }

    LockSpec withKeys(List<String> keys) {
        return new LockSpec(keys, mode, fair, holdAtLeastNanos, holdAtMostNanos, backgroundRelease);
    }

    LockSpec withMode(LockMode mode) {
        return new LockSpec(keys, mode, fair, holdAtLeastNanos, holdAtMostNanos, backgroundRelease);
    }

    LockSpec withFairOrder() {
        return new LockSpec(keys, mode, true, holdAtLeastNanos, holdAtMostNanos, backgroundRelease);
    }

    LockSpec withHoldAtLeast(long durationNanos) {
        return new LockSpec(keys, mode, fair, durationNanos, holdAtMostNanos, backgroundRelease);
    }

    LockSpec withHoldAtMost(long durationNanos) {
        return new LockSpec(keys, mode, fair, holdAtLeastNanos, durationNanos, backgroundRelease);
    }

    LockSpec withBackgroundRelease(boolean enabled) {
        return new LockSpec(keys, mode, fair, holdAtLeastNanos, holdAtMostNanos, enabled);
    }

    /**
     * Returns whether a claim made for this spec may serve a waiter with the other. A fair waiter must not use another's
     * queue entry, and a holdAtLeast reservation is recorded for one holder.
     */
    boolean isInterchangeableWith(LockSpec other) {
        return isShared() == other.isShared()
                && !fair
                && !other.fair
                && holdAtLeastNanos == 0
                && other.holdAtLeastNanos == 0;
    }
}
