package dev.redlock.store.common;

import static dev.redlock.store.common.FailureFormatter.formatFailure;

import dev.redlock.spi.support.DaemonThreadFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls {@link BlockingBackend#sendHeartbeat} and tracks whether the store is available. Leases depend on it, so it is a
 * platform thread, which the application's virtual threads cannot starve.
 */
final class HeartbeatThread {
    private static final Logger log = LoggerFactory.getLogger(HeartbeatThread.class);
    private static final Duration RETRY_DELAY = Duration.ofMillis(50);
    private static final int MAX_RETRY_MULTIPLIER = 10;

    /** One failure may only mean that the first of several servers is down. */
    private static final int OUTAGE_FAILURE_COUNT = 3;

    private final String storeName;
    private final BlockingBackend backend;
    private final Duration callTimeout;
    private final Thread thread;
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private volatile long nextResponseDeadlineNanos = System.nanoTime();
    private volatile int consecutiveFailureCount;
    private volatile boolean hasResponded;
    private volatile boolean stopped;

    HeartbeatThread(String storeName, BlockingBackend backend, Duration lease) {
        this.storeName = storeName;
        this.backend = backend;
        this.callTimeout = LeaseTiming.computeCallTimeout(lease);
        this.thread = new DaemonThreadFactory(storeName + "-heartbeat").newThread(this::runHeartbeats);
    }

    /** The future completes when locks can be granted, the store is down, or it has not responded within the timeout. */
    CompletableFuture<Void> start(Duration firstResponseTimeout) {
        thread.start();
        CompletableFuture.delayedExecutor(firstResponseTimeout.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
                .execute(() -> {
                    if (!hasResponded && started.complete(null)) {
                        log.warn("The {} lock store has not responded within {}", storeName, firstResponseTimeout);
                    }
                });
        return started;
    }

    boolean isAvailable() {
        return consecutiveFailureCount == 0 && nextResponseDeadlineNanos - System.nanoTime() > 0 && backend.isReady();
    }

    void stop() {
        stopped = true;
        thread.interrupt();
    }

    private void runHeartbeats() {
        try {
            while (!stopped) {
                Thread.sleep(sendHeartbeat());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            started.complete(null);
        }
    }

    /** Returns the delay until the next heartbeat. */
    private Duration sendHeartbeat() {
        int previousFailureCount = consecutiveFailureCount;
        try {
            Duration delay = backend.sendHeartbeat();
            nextResponseDeadlineNanos =
                    System.nanoTime() + delay.plus(callTimeout).toNanos();
            consecutiveFailureCount = 0;
            hasResponded = true;
            if (previousFailureCount >= OUTAGE_FAILURE_COUNT) {
                log.info("The {} lock store is available again", storeName);
            }
            if (backend.isReady()) {
                started.complete(null);
            }
            return delay;
        } catch (Exception e) {
            int failureCount = previousFailureCount + 1;
            consecutiveFailureCount = failureCount;
            if (e instanceof IllegalArgumentException) {
                started.completeExceptionally(e);
            }
            if (failureCount == OUTAGE_FAILURE_COUNT && !stopped) {
                log.warn("The {} lock store is unavailable: {}", storeName, formatFailure(e));
                started.complete(null);
            }
            return RETRY_DELAY.multipliedBy(Math.min(failureCount, MAX_RETRY_MULTIPLIER));
        }
    }
}
