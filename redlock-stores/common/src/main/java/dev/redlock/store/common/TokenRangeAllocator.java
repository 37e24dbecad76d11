package dev.redlock.store.common;

import dev.redlock.spi.support.TokenRule;
import dev.redlock.store.common.SessionQueue.QueueSnapshot;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.LongSupplier;

/** Takes a grant's tokens from the stored {@link TokenRange}, and replaces that range under the {@link TokenRule}. */
final class TokenRangeAllocator {
    private static final Duration PACING_INTERVAL = Duration.ofMillis(5);

    private final SessionQueue queue;
    private final LongSupplier wallClockMicros;

    /** Earlier tokens may have come from another store, or from this one before it was restored from a backup. */
    private final long tokenFloor;

    private long latestStart = -1;
    private long latestStartObservedNanos;

    TokenRangeAllocator(SessionQueue queue, LongSupplier wallClockMicros) {
        this.queue = queue;
        this.wallClockMicros = wallClockMicros;
        this.tokenFloor = wallClockMicros.getAsLong();
    }

    /** Returns the first token, or nothing after replacing the range, in which case the caller needs a new snapshot. */
    OptionalLong allocateFirstToken(QueueSnapshot snapshot) throws Exception {
        TokenRange range = snapshot.tokenRange();
        long observedNanos = recordObservation(range);
        OptionalLong token = range.findFirstToken(snapshot.position(), tokenFloor);
        if (token.isEmpty()) {
            // Every write in the cluster consumes a block. Above 15,625 writes a second that is faster than the clock.
            while (range.isExhaustedAt(snapshot.position()) && !isNextRangeAllowed(range, observedNanos)) {
                Thread.sleep(PACING_INTERVAL);
            }
            queue.replaceTokenRange(range, TokenRule.computeFirstToken(range.getLastToken(), readClockMicros()));
        }
        return token;
    }

    private boolean isNextRangeAllowed(TokenRange range, long observedNanos) {
        long ageNanos = System.nanoTime() - observedNanos;
        return TokenRule.computeBlockSize(range.getLastToken() + 1, TokenRange.TOKEN_COUNT, readClockMicros(), ageNanos)
                == TokenRange.TOKEN_COUNT;
    }

    /** Returns when this client first observed the latest range. */
    private synchronized long recordObservation(TokenRange range) {
        if (range.start() > latestStart) {
            latestStart = range.start();
            latestStartObservedNanos = System.nanoTime();
        }
        return latestStartObservedNanos;
    }

    private long readClockMicros() {
        return Math.max(tokenFloor, wallClockMicros.getAsLong());
    }
}
