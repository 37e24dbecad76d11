package dev.redlock.internal.client;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;

import dev.redlock.LockInspector;
import dev.redlock.spi.Capability;
import dev.redlock.spi.Claim;
import dev.redlock.spi.ClaimRequest;
import dev.redlock.spi.LockStore;
import dev.redlock.spi.StoreStatus;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A store that queues the client's calls, so that a test decides how and in which order they complete. */
final class ScriptedStore implements LockStore {
    record Attempt(ClaimRequest request, int tokenCount, Claim.Listener listener, Duration lease) {
        void grant(long token) {
            listener.onGranted(token, 1, System.nanoTime() + lease.toNanos());
        }
    }

    record Reservation(Duration duration, CompletableFuture<Void> result) {}

    final CompletableFuture<Void> started = new CompletableFuture<>();
    final BlockingQueue<Attempt> attempts = new LinkedBlockingQueue<>();
    final BlockingQueue<Reservation> reservations = new LinkedBlockingQueue<>();

    /** The {@code keepNanos} of each release. */
    final BlockingQueue<Duration> releases = new LinkedBlockingQueue<>();

    volatile CompletableFuture<Void> releaseConfirmation = CompletableFuture.completedFuture(null);
    volatile boolean closed;

    private final Duration lease;

    ScriptedStore(Duration lease) {
        this.lease = lease;
    }

    static ScriptedStore createStarted(Duration lease) {
        ScriptedStore store = new ScriptedStore(lease);
        store.started.complete(null);
        return store;
    }

    Attempt takeAttempt() {
        return takeNext(attempts);
    }

    Reservation takeReservation() {
        return takeNext(reservations);
    }

    Duration takeRelease() {
        return takeNext(releases);
    }

    private static <T> T takeNext(BlockingQueue<T> calls) {
        try {
            return Objects.requireNonNull(calls.poll(TIMEOUT.toSeconds(), TimeUnit.SECONDS), "no call was made");
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public CompletableFuture<Void> start() {
        return started;
    }

    @Override
    public Claim createClaim(ClaimRequest request, Claim.Listener listener) {
        return new Claim() {
            @Override
            public void attemptAcquire(int tokenCount) {
                attempts.add(new Attempt(request, tokenCount, listener, lease));
            }

            @Override
            public void renew() {
                listener.onDeadlineChanged(System.nanoTime() + lease.toNanos());
            }

            @Override
            public CompletableFuture<Void> reserve(long durationNanos) {
                Reservation reservation = new Reservation(Duration.ofNanos(durationNanos), new CompletableFuture<>());
                reservations.add(reservation);
                return reservation.result();
            }

            @Override
            public void release(long keepNanos, Runnable onComplete) {
                releases.add(Duration.ofNanos(keepNanos));
                var _ = releaseConfirmation.thenRun(onComplete);
            }
        };
    }

    @Override
    public Duration getLeaseDuration() {
        return lease;
    }

    @Override
    public Set<Capability> getCapabilities() {
        return Set.of(Capability.values());
    }

    @Override
    public StoreStatus getStatus() {
        return new StoreStatus("scripted", started.isDone(), List.of("a warning"), null);
    }

    @Override
    public CompletableFuture<List<LockInspector.Holder>> findHolders(String key) {
        return new CompletableFuture<>();
    }

    @Override
    public void close() {
        closed = true;
    }
}
