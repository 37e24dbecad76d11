package dev.redlock.internal.client;

import dev.redlock.spi.Claim;
import dev.redlock.spi.EventLoop;
import org.jspecify.annotations.Nullable;

/** Counts the releases in flight, so that closing the client can wait for them. Only loop tasks use it. */
final class ReleaseTracker {
    /** How long a caller waits for the store to confirm a release. What is not released by then expires. */
    static final long RELEASE_TIMEOUT_NANOS = 2_000_000_000L;

    private final EventLoop loop;
    private int inFlightCount;
    private @Nullable Runnable onIdle;

    ReleaseTracker(EventLoop loop) {
        this.loop = loop;
    }

    /** Releases the claim, and runs {@code onComplete} outside the loop once the store has responded. */
    void releaseClaim(Claim claim, long keepNanos, Runnable onComplete) {
        inFlightCount++;
        claim.release(
                keepNanos,
                () -> loop.execute(() -> {
                    inFlightCount--;
                    loop.runAfterDrain(onComplete);
                    notifyIfIdle();
                }));
    }

    /** Runs the action outside the loop as soon as no release is in flight. */
    void runWhenIdle(Runnable action) {
        onIdle = action;
        notifyIfIdle();
    }

    private void notifyIfIdle() {
        if (onIdle != null && inFlightCount == 0) {
            loop.runAfterDrain(onIdle);
            onIdle = null;
        }
    }
}
