package dev.redlock.spring.actuate;

import dev.redlock.spring.autoconfigure.LockInspectors;
import dev.redlock.spring.autoconfigure.RedlockAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** The {@code redlock} health contributor on Boot 4. Boot 4 moved the health types to other packages. */
@AutoConfiguration(after = RedlockAutoConfiguration.class)
@ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
@ConditionalOnBean(LockInspectors.class)
@ConditionalOnEnabledHealthIndicator("redlock")
public final class RedlockBoot4HealthAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = {"redlockHealthIndicator", "redlockHealthContributor"})
    HealthIndicator redlockHealthIndicator(LockInspectors inspectors) {
        return () -> {
            HealthReport report = HealthReport.create(inspectors.getInspectorsByBeanName());
            return (report.up() ? Health.up() : Health.down())
                    .withDetails(report.details())
                    .build();
        };
    }
}
