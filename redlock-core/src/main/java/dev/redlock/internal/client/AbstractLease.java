package dev.redlock.internal.client;

import dev.redlock.Lease;
import dev.redlock.spi.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The blocking and the asynchronous close of a lease. */
abstract class AbstractLease implements Lease {
    final EventLoop loop;

    /**
     * The first thing that a close sets. A field write cannot overflow the stack, so if an {@link Error} aborts the rest,
     * the watchdog finds this flag and completes the release.
     */
    volatile boolean closeRequested;

    AbstractLease(EventLoop loop) {
        this.loop = loop;
    }

    /**
     * Starts the release of a lease whose {@link #closeRequested} is set. It is idempotent. The future completes on a
     * library thread, so it must not be exposed.
     */
    abstract CompletableFuture<Void> startRelease();

    @Override
    public final void close() {
        closeRequested = true;
        awaitRelease(startRelease());
    }

    @Override
    public final CompletableFuture<Void> closeAsync() {
        closeRequested = true;
        CompletableFuture<Void> released = startRelease();
        CompletableFuture<Void> result = new CompletableFuture<>();
        loop.submit(new Runnable() {
            @Override
            public void run() {
                forwardRelease(released.copy(), result);
            }
        });
        return result;
    }

    private void forwardRelease(CompletableFuture<Void> released, CompletableFuture<Void> result) {
        loop.completeAfter(ReleaseTracker.RELEASE_TIMEOUT_NANOS, released);
        var _ = released.thenAcceptAsync(result::complete, loop.getCompletionExecutor());
    }

    /**
     * A close is the usual clean-up after an interrupt, so an earlier interrupt does not skip the wait. A new one ends
     * it. In both cases the thread's flag stays set.
     */
    private static void awaitRelease(Future<?> released) {
        if (released.isDone()) {
            return;
        }
        boolean interrupted = Thread.interrupted();
        try {
            released.get(ReleaseTracker.RELEASE_TIMEOUT_NANOS, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            interrupted = true;
        } catch (ExecutionException | TimeoutException e) {
            // The release continues in the background, and the grant expires if it fails.
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
