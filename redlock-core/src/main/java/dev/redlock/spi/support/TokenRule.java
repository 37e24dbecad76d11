package dev.redlock.spi.support;

import java.util.concurrent.TimeUnit;

/**
 * Keeps fencing tokens near the wall clock in microseconds, which carries them past a loss of all counters and a change
 * of store.
 */
public final class TokenRule {
    /** Tokens stay below 2^53, above which Lua and JSON lose digits. */
    public static final long TOKEN_LIMIT = 1L << 53;

    /** Well below the shortest lease, which is the least time that a store needs to recover from a data loss. */
    private static final long MAX_UNPACED_OFFSET_MICROS = 10_000;

    private TokenRule() {}

    /** Returns the first token of the next grant. */
    public static long computeFirstToken(long maxIssuedToken, long clockMicros) {
        return Math.max(maxIssuedToken + 1, clockMicros);
    }

    /**
     * Returns how many tokens a grant may reserve, from 1 to {@code requestedCount}. While tokens are ahead of the
     * clock, a block has at most one token per 2 microseconds between grants, so that the clock catches up.
     *
     * @param grantIntervalNanos the minimum time between two grants, such as a round trip; 0 if there is none
     */
    public static int computeBlockSize(long firstToken, int requestedCount, long clockMicros, long grantIntervalNanos) {
        if (firstToken - clockMicros <= MAX_UNPACED_OFFSET_MICROS) {
            return requestedCount;
        }
        return Math.clamp(TimeUnit.NANOSECONDS.toMicros(grantIntervalNanos) / 2, 1, requestedCount);
    }
}
