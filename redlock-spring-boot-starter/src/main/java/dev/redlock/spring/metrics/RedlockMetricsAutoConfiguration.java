package dev.redlock.spring.metrics;

import dev.redlock.spring.autoconfigure.LockInspectors;
import dev.redlock.spring.autoconfigure.RedlockAutoConfiguration;
import dev.redlock.spring.internal.invocation.LockObserver;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Publishes the {@code redlock.*} meters and spans to whichever parts of Micrometer are present. */
@AutoConfiguration(after = RedlockAutoConfiguration.class)
@ConditionalOnClass(ObservationRegistry.class)
public final class RedlockMetricsAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    static final class MetersAndSpans {

        @Bean
        @ConditionalOnMissingBean
        LockObserver redlockObserver(
                ObjectProvider<MeterRegistry> meters, ObjectProvider<ObservationRegistry> observations) {
            return new TracingObserver(new MeteringObserver(meters), observations);
        }

        @Bean
        @ConditionalOnBean(LockInspectors.class)
        MeterBinder redlockClientMeters(LockInspectors inspectors) {
            return registry -> inspectors
                    .getInspectorsByBeanName()
                    .forEach((name, client) -> new ClientMeters(name, client).bindTo(registry));
        }

        // Boot makes timers of all observations. These would repeat redlock.acquire and redlock.held, for some calls.
        @Bean
        MeterFilter redlockSpanMeterFilter() {
            return MeterFilter.denyNameStartsWith(TracingObserver.PREFIX);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnMissingClass("io.micrometer.core.instrument.MeterRegistry")
    static final class SpansOnly {

        @Bean
        @ConditionalOnMissingBean
        LockObserver redlockObserver(ObjectProvider<ObservationRegistry> observations) {
            return new TracingObserver(LockObserver.NONE, observations);
        }
    }
}
