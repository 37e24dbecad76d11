package dev.redlock.spring.internal.invocation;

import dev.redlock.spring.internal.invocation.LockObserver.AcquireFailure;
import dev.redlock.spring.internal.invocation.LockObserver.Call;
import dev.redlock.spring.internal.invocation.LockObserver.Scope;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/**
 * Delays the shutdown, up to Spring's timeout per phase, until the locked calls in progress have finished. That
 * includes calls on threads that Spring does not manage. New calls are never refused, and are not awaited here.
 */
public final class GracefulShutdownLifecycle implements SmartLifecycle {
    private volatile Generation generation = new Generation();
    private volatile boolean running = true;

    /** The calls that started between two stops. */
    private static final class Generation {
        /** One for each call, and one until the generation is replaced. */
        final AtomicInteger pendingCount = new AtomicInteger(1);

        final CompletableFuture<@Nullable Void> finished = new CompletableFuture<>();

        void decrement() {
            if (pendingCount.decrementAndGet() == 0) {
                finished.complete(null);
            }
        }
    }

    private record TrackedCall(Call delegate, Generation generation) implements Call {
        @Override
        public void onAcquireFailed(AcquireFailure failure, Throwable cause) {
            delegate.onAcquireFailed(failure, cause);
            generation.decrement();
        }

        @Override
        public void onAcquired() {
            delegate.onAcquired();
        }

        @Override
        public Scope openScope() {
            return delegate.openScope();
        }

        @Override
        public void onReleased(boolean lost, @Nullable Throwable failure) {
            delegate.onReleased(lost, failure);
            generation.decrement();
        }
    }

    Call track(Call call) {
        Generation current = generation;
        current.pendingCount.incrementAndGet();
        return new TrackedCall(call, current);
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public void stop() {
        stop(() -> {});
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public synchronized void stop(Runnable callback) {
        Generation stopped = generation;
        generation = new Generation();
        running = false;
        stopped.finished.thenRun(callback);
        stopped.decrement();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** The phase of Spring's executors, so that both waits share one timeout. */
    @Override
    public int getPhase() {
        return ExecutorConfigurationSupport.DEFAULT_PHASE;
    }
}
