package dev.redlock.spring.metrics;

import dev.redlock.spring.internal.invocation.LockObserver;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;

/** Times locked methods. Meters are looked up once per method; a call costs three clock reads and two records. */
final class MeteringObserver implements LockObserver {
    private final ObjectProvider<MeterRegistry> registries;

    MeteringObserver(ObjectProvider<MeterRegistry> registries) {
        this.registries = registries;
    }

    @Override
    public Supplier<Call> forMethod(String name) {
        MeterRegistry registry = registries.getIfUnique();
        if (registry == null) {
            return NONE.forMethod(name);
        }
        Meters meters = new Meters(registry, name);
        return () -> new TimedCall(meters);
    }

    /** All of a name's meters start at zero, because an alert on an increase misses a series that starts at one. */
    private static final class Meters {
        final Timer acquired;
        final Map<AcquireFailure, Timer> failed = new EnumMap<>(AcquireFailure.class);
        final Timer held;
        final Counter lost;

        Meters(MeterRegistry registry, String name) {
            acquired = registerAcquireTimer(registry, name, "acquired");
            for (AcquireFailure failure : AcquireFailure.values()) {
                failed.put(
                        failure,
                        registerAcquireTimer(registry, name, failure.name().toLowerCase(Locale.ROOT)));
            }
            held = Timer.builder("redlock.held")
                    .description("Time from acquire to release")
                    .tag("name", name)
                    .register(registry);
            lost = Counter.builder("redlock.lost")
                    .description("Calls that lost their lease")
                    .tag("name", name)
                    .register(registry);
        }

        private static Timer registerAcquireTimer(MeterRegistry registry, String name, String outcome) {
            return Timer.builder("redlock.acquire")
                    .description("Time spent waiting for a lock")
                    .tags("name", name, "outcome", outcome)
                    .register(registry);
        }
    }

    private static final class TimedCall implements Call {
        private final Meters meters;
        private long phaseStartNanos = System.nanoTime();

        TimedCall(Meters meters) {
            this.meters = meters;
        }

        @Override
        public void onAcquireFailed(AcquireFailure failure, Throwable cause) {
            endPhase(Objects.requireNonNull(meters.failed.get(failure)));
        }

        @Override
        public void onAcquired() {
            endPhase(meters.acquired);
        }

        @Override
        public void onReleased(boolean lost, @Nullable Throwable failure) {
            endPhase(meters.held);
            if (lost) {
                meters.lost.increment();
            }
        }

        private void endPhase(Timer timer) {
            long nowNanos = System.nanoTime();
            timer.record(nowNanos - phaseStartNanos, TimeUnit.NANOSECONDS);
            phaseStartNanos = nowNanos;
        }
    }
}
