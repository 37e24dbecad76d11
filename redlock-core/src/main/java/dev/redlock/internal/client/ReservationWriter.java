package dev.redlock.internal.client;

import dev.redlock.LockUnavailableException;
import dev.redlock.spi.Claim;
import dev.redlock.spi.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps the reservation of a granted claim up to date, with one call in flight at a time. Only loop tasks use it. */
final class ReservationWriter {
    private final Claim claim;
    private final EventLoop loop;
    private final LongSupplier reservedUntilNanos;
    private List<CompletableFuture<Void>> queued = new ArrayList<>();
    private List<CompletableFuture<Void>> inFlight = List.of();
    private boolean lastWriteFailed;

    ReservationWriter(Claim claim, EventLoop loop, LongSupplier reservedUntilNanos) {
        this.claim = claim;
        this.loop = loop;
        this.reservedUntilNanos = reservedUntilNanos;
    }

    /** Completes the future once the store has recorded the current end of the reservation, or has failed to. */
    void writeReservation(CompletableFuture<Void> written) {
        queued.add(written);
        sendIfIdle();
    }

    /** A withdrawal has no caller to repeat it, so each renewal does. */
    void retryFailedWrite() {
        if (lastWriteFailed && inFlight.isEmpty()) {
            writeReservation(new CompletableFuture<>());
        }
    }

    /** Fails all pending writes. The release that follows replaces the reservation. */
    void close() {
        queued.addAll(inFlight);
        completeAll(queued, createReleasedException());
        queued = new ArrayList<>();
        inFlight = List.of();
    }

    static LockUnavailableException createReleasedException() {
        return new LockUnavailableException("the grant was released before its reservation was recorded");
    }

    private void sendIfIdle() {
        if (inFlight.isEmpty() && !queued.isEmpty()) {
            inFlight = queued;
            queued = new ArrayList<>();
            var _ = claim.reserve(Math.max(0, reservedUntilNanos.getAsLong() - loop.nanoTime()))
                    .whenComplete((_, failure) -> loop.execute(() -> onWriteCompleted(failure)));
        }
    }

    private void onWriteCompleted(@Nullable Throwable failure) {
        lastWriteFailed = failure != null;
        completeAll(inFlight, failure);
        inFlight = List.of();
        sendIfIdle();
    }

    private void completeAll(List<CompletableFuture<Void>> futures, @Nullable Throwable failure) {
        for (CompletableFuture<Void> future : futures) {
            loop.runAfterDrain(
                    failure == null ? () -> future.complete(null) : () -> future.completeExceptionally(failure));
        }
    }
}
