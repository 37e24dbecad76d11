package dev.redlock.spring.metrics;

import dev.redlock.spring.internal.invocation.LockObserver;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;

/**
 * Adds a span for the wait and one for the hold to the caller's trace. An observation costs many times what a timer
 * does, so a call outside any observation, which has no trace to join, gets none.
 */
final class TracingObserver implements LockObserver {
    static final String PREFIX = "redlock.span.";

    private final LockObserver delegate;
    private final ObjectProvider<ObservationRegistry> registries;

    TracingObserver(LockObserver delegate, ObjectProvider<ObservationRegistry> registries) {
        this.delegate = delegate;
        this.registries = registries;
    }

    @Override
    public Supplier<Call> forMethod(String name) {
        Supplier<Call> calls = delegate.forMethod(name);
        ObservationRegistry registry = registries.getIfUnique(() -> ObservationRegistry.NOOP);
        return () -> {
            Observation parent = registry.getCurrentObservation();
            return parent == null || parent.isNoop()
                    ? calls.get()
                    : new TracedCall(calls.get(), registry, parent, name);
        };
    }

    private static final class TracedCall implements Call {
        private final Call delegate;
        private final ObservationRegistry registry;
        private final Observation parent;
        private final String name;
        private Observation span;

        TracedCall(Call delegate, ObservationRegistry registry, Observation parent, String name) {
            this.delegate = delegate;
            this.registry = registry;
            this.parent = parent;
            this.name = name;
            this.span = startSpan("wait");
        }

        @Override
        public void onAcquireFailed(AcquireFailure failure, Throwable cause) {
            delegate.onAcquireFailed(failure, cause);
            stopSpan(failure.name().toLowerCase(Locale.ROOT), failure == AcquireFailure.SKIPPED ? null : cause);
        }

        @Override
        public void onAcquired() {
            delegate.onAcquired();
            stopSpan("acquired", null);
            span = startSpan("hold");
        }

        @Override
        public Scope openScope() {
            return span.openScope()::close;
        }

        @Override
        public void onReleased(boolean lost, @Nullable Throwable failure) {
            delegate.onReleased(lost, failure);
            stopSpan(lost ? "lost" : "released", failure);
        }

        // The parent is explicit, because an asynchronous method's hold begins on another thread.
        private Observation startSpan(String phase) {
            return Observation.createNotStarted(PREFIX + phase, registry)
                    .parentObservation(parent)
                    .contextualName("lock " + phase + " " + name)
                    .lowCardinalityKeyValue("name", name)
                    .start();
        }

        private void stopSpan(String outcome, @Nullable Throwable failure) {
            if (failure != null) {
                span.error(failure);
            }
            span.lowCardinalityKeyValue("outcome", outcome).stop();
        }
    }
}
