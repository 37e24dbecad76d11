package dev.redlock.store.common;

import dev.redlock.spi.Claim;

/** The result of an attempt that the store decided. */
public sealed interface AttemptResult {

    /** See {@link Claim.Listener#onGranted}. */
    record Granted(long firstToken, int tokenCount, long deadlineNanos) implements AttemptResult {}

    /** See {@link Claim.Listener#onBusy}. */
    record Busy(String detail) implements AttemptResult {}
}
