package dev.redlock.internal.client;

import dev.redlock.spi.EventLoop;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One pending acquire. After its creation, only loop tasks use its mutable fields. */
final class Waiter {
    final LockSpec spec;
    final long timeoutNanos;

    /** Completes outside the loop, never exceptionally. It may stay incomplete if the waiter is cancelled. */
    final CompletableFuture<AcquireResult> result = new CompletableFuture<>();

    /** When the timeout began: at the call, or when the client became ready. */
    long sinceNanos;

    EventLoop.@Nullable Timer timeoutTimer;

    /** Set when a lease is issued, so that a cancellation that comes too late can discard it. */
    @Nullable
    GrantedLease lease;

    Waiter(LockSpec spec, long sinceNanos, long timeoutNanos) {
        this.spec = spec;
        this.sinceNanos = sinceNanos;
        this.timeoutNanos = timeoutNanos;
    }

    long getRemainingNanos(long nowNanos) {
        return sinceNanos + timeoutNanos - nowNanos;
    }

    void cancelTimer() {
        if (timeoutTimer != null) {
            timeoutTimer.cancel();
        }
    }

    void completeAfterDrain(EventLoop loop, AcquireResult value) {
        loop.runAfterDrain(() -> result.complete(value));
    }
}
