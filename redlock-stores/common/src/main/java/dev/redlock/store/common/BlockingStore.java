package dev.redlock.store.common;

import static dev.redlock.store.common.FailureFormatter.formatFailure;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.LockInspector;
import dev.redlock.LockUnavailableException;
import dev.redlock.spi.Capability;
import dev.redlock.spi.Claim;
import dev.redlock.spi.ClaimRequest;
import dev.redlock.spi.LockStore;
import dev.redlock.spi.StoreContext;
import dev.redlock.spi.StoreStatus;
import dev.redlock.spi.support.DaemonThreadFactory;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adapts a {@link BlockingBackend} to the store SPI: no call blocks, and every attempt has a result in bounded time. */
final class BlockingStore implements LockStore {
    private static final Logger log = LoggerFactory.getLogger(BlockingStore.class);

    /** A client library's own timeout can be as long as the lease, or infinite. */
    private static final Duration FIRST_RESPONSE_TIMEOUT = Duration.ofSeconds(15);

    private static final int RENEWAL_THREAD_COUNT = 2;

    private final String name;
    private final BlockingBackend backend;
    private final Duration lease;
    private final String keyPrefix;
    private final String clientId = UUID.randomUUID().toString().replace("-", "");
    private final QueueClock queueClock;
    private final CallExecutor calls;
    private final HeartbeatThread heartbeat;

    /** Platform threads, so that neither waiters nor the application's virtual threads can delay a renewal. */
    private final ExecutorService renewals;

    private long claimCount;

    BlockingStore(StoreContext context, String name, BlockingBackend backend, Duration lease, String keyPrefix) {
        this.name = name;
        this.backend = backend;
        this.lease = lease;
        this.keyPrefix = keyPrefix;
        queueClock = new QueueClock(context.wallClockMicros());
        calls = new CallExecutor(name, backend.getMaxConcurrentCalls(), LeaseTiming.computeCallTimeout(lease));
        heartbeat = new HeartbeatThread(name, backend, lease);
        renewals = Executors.newFixedThreadPool(RENEWAL_THREAD_COUNT, new DaemonThreadFactory(name + "-renewal"));
    }

    @Override
    public CompletableFuture<Void> start() {
        return heartbeat.start(FIRST_RESPONSE_TIMEOUT);
    }

    @Override
    public Duration getLeaseDuration() {
        return lease;
    }

    @Override
    public Set<Capability> getCapabilities() {
        return backend.getCapabilities();
    }

    @Override
    public Claim createClaim(ClaimRequest request, Claim.Listener listener) {
        HashedClaimRequest hashedRequest = new HashedClaimRequest(
                clientId + "-" + claimCount++,
                request.keys().stream().map(this::hashKey).distinct().toList(),
                request.mode().isShared(),
                request.queues(),
                queueClock.toTimestamp(request.sinceNanos()));
        return new ClaimAdapter(hashedRequest.keys(), backend.createClaim(hashedRequest, listener), listener);
    }

    @Override
    public StoreStatus getStatus() {
        return new StoreStatus(name, heartbeat.isAvailable());
    }

    @Override
    public CompletableFuture<List<LockInspector.Holder>> findHolders(String key) {
        String keyHash = hashKey(key);
        return calls.submitWithTimeout(List.of(keyHash), () -> backend.findHolders(keyHash))
                .exceptionallyCompose(this::toUnavailable);
    }

    @Override
    public void close() {
        heartbeat.stop();
        calls.shutdownNow();
        renewals.shutdownNow();
        backend.close();
    }

    private <T> CompletableFuture<T> toUnavailable(Throwable failure) {
        return CompletableFuture.failedFuture(new LockUnavailableException(name + ": " + formatFailure(failure)));
    }

    private String hashKey(String key) {
        try {
            byte[] keyBytes = (keyPrefix + key).getBytes(UTF_8);
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(keyBytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }

    private final class ClaimAdapter implements Claim {
        private static final AttemptResult WITHDRAWN = new AttemptResult.Busy("the claim was released");

        private final List<String> keys;
        private final BlockingClaim delegate;
        private final Listener listener;
        private final AtomicBoolean renewing = new AtomicBoolean();
        private volatile boolean released;

        ClaimAdapter(List<String> keys, BlockingClaim delegate, Listener listener) {
            this.keys = keys;
            this.delegate = delegate;
            this.listener = listener;
        }

        @Override
        public void attemptAcquire(int tokenCount) {
            var _ = calls.submitWithTimeout(keys, () -> runAttempt(tokenCount)).whenComplete((result, failure) -> {
                switch (result) {
                    case AttemptResult.Granted(var firstToken, var grantedTokenCount, var deadlineNanos) ->
                        listener.onGranted(firstToken, grantedTokenCount, deadlineNanos);
                    case AttemptResult.Busy(var detail) -> listener.onBusy(detail);
                    case null -> listener.onUnavailable(name + ": " + formatFailure(failure));
                }
            });
        }

        private AttemptResult runAttempt(int tokenCount) throws Exception {
            if (released) {
                return WITHDRAWN;
            }
            AttemptResult result = delegate.attempt(tokenCount);
            queueClock.observeTimestamp(delegate.getMaxObservedEnqueuedAt());
            return result;
        }

        @Override
        public void renew() {
            if (renewing.compareAndSet(false, true)) {
                renewals.execute(() -> {
                    try {
                        if (!released) {
                            delegate.renew();
                        }
                    } catch (Exception e) {
                        log.debug("A renewal in the {} store failed: {}", name, formatFailure(e));
                    } finally {
                        renewing.set(false);
                    }
                });
            }
        }

        @Override
        public CompletableFuture<Void> reserve(long durationNanos) {
            return calls.<Void>submitWithTimeout(keys, () -> {
                        if (released) {
                            throw new IllegalStateException("the claim was released before its reservation");
                        }
                        delegate.reserve(durationNanos);
                        return null;
                    })
                    .exceptionallyCompose(BlockingStore.this::toUnavailable);
        }

        @Override
        public void release(long keepNanos, Runnable onComplete) {
            released = true;
            var _ = calls.submit(keys, () -> {
                        delegate.release(keepNanos);
                        return true;
                    })
                    .whenComplete((_, failure) -> {
                        if (failure != null) {
                            log.debug("A release in the {} store failed: {}", name, formatFailure(failure));
                        }
                        onComplete.run();
                    });
        }
    }
}
