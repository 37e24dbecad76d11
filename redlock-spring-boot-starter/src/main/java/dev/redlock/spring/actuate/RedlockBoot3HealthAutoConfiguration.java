package dev.redlock.spring.actuate;

import dev.redlock.spring.autoconfigure.LockInspectors;
import dev.redlock.spring.autoconfigure.RedlockAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** The {@code redlock} health contributor on Boot 3. Boot 4 moved the health types to other packages. */
@AutoConfiguration(after = RedlockAutoConfiguration.class)
@ConditionalOnClass(
        name = {
            "org.springframework.boot.actuate.health.HealthIndicator",
            "org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator"
        })
@ConditionalOnBean(LockInspectors.class)
@ConditionalOnEnabledHealthIndicator("redlock")
public final class RedlockBoot3HealthAutoConfiguration {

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
