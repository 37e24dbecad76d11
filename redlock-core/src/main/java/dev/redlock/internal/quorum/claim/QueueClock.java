package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.BoundedClock;
import dev.redlock.spi.EventLoop;
import dev.redlock.spi.support.TokenRule;
import java.util.concurrent.TimeUnit;

/** Gives queue entries their timestamps. It affects fairness, never safety. */
final class QueueClock {
    private final BoundedClock clock;
    private final EventLoop loop;
    private long offsetMicros;

    QueueClock(BoundedClock clock, EventLoop loop) {
        this.clock = clock;
        this.loop = loop;
    }

    /** Advances past other clients' entries, or a client with a slow wall clock would always be first. */
    void recordObservedTimestamp(long timestampMicros) {
        if (timestampMicros > 0) {
            offsetMicros = Math.max(offsetMicros, timestampMicros + 1 - clock.readMicros());
        }
    }

    /** Returns the timestamp of a wait that began at the given monotonic time. */
    long computeTimestampMicros(long sinceNanos) {
        long waitedMicros = TimeUnit.NANOSECONDS.toMicros(loop.nanoTime() - sinceNanos);
        return Math.clamp(clock.readMicros() + offsetMicros - waitedMicros, 1, TokenRule.TOKEN_LIMIT);
    }
}
