package dev.redlock.chaos.systems;

import dev.redlock.LockInspector;
import dev.redlock.spi.Capability;
import dev.redlock.spi.Claim;
import dev.redlock.spi.ClaimRequest;
import dev.redlock.spi.LockStore;
import dev.redlock.spi.StoreStatus;
import dev.redlock.testbed.BaselineRedlock;
import dev.redlock.testbed.BaselineRedlock.Grant;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The textbook algorithm behind the store SPI. It has no tokens, so the clients' common wall clock replaces them. */
final class BaselineStore implements LockStore {
    private final ExecutorService executor = Executors.newCachedThreadPool();
    private final BaselineRedlock redlock;
    private final Duration lease;

    BaselineStore(List<String> nodes, Duration lease) {
        this.lease = lease;
        redlock = new BaselineRedlock(nodes, lease, Duration.ofMillis(50));
    }

    @Override
    public CompletableFuture<Void> start() {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public Duration getLeaseDuration() {
        return lease;
    }

    @Override
    public Set<Capability> getCapabilities() {
        return Set.of();
    }

    @Override
    public Claim createClaim(ClaimRequest request, Claim.Listener listener) {
        return new Claim() {
            private CompletableFuture<Optional<Grant>> attempt = CompletableFuture.completedFuture(Optional.empty());

            @Override
            public void attemptAcquire(int tokenCount) {
                attempt = CompletableFuture.supplyAsync(
                        () -> tryAcquire(request.keys().getFirst(), listener), executor);
            }

            @Override
            public void renew() {
                // The textbook's lock ends with its lease.
            }

            @Override
            public CompletableFuture<Void> reserve(long durationNanos) {
                throw new UnsupportedOperationException("The textbook algorithm has no reservations");
            }

            @Override
            public void release(long keepNanos, Runnable onComplete) {
                CompletableFuture<Optional<Grant>> last = attempt;
                executor.execute(() -> {
                    last.join().ifPresent(redlock::release);
                    onComplete.run();
                });
            }
        };
    }

    @Override
    public StoreStatus getStatus() {
        return new StoreStatus("textbook", true);
    }

    @Override
    public CompletableFuture<List<LockInspector.Holder>> findHolders(String key) {
        return CompletableFuture.failedFuture(
                new UnsupportedOperationException("The textbook algorithm does not record holders"));
    }

    @Override
    public void close() {
        executor.shutdown();
        redlock.close();
    }

    private Optional<Grant> tryAcquire(String key, Claim.Listener listener) {
        Optional<Grant> grant = redlock.tryAcquire(key);
        long token = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        grant.ifPresentOrElse(
                held -> listener.onGranted(token, 1, held.validUntilNanos()), () -> listener.onBusy("no majority"));
        return grant;
    }
}
