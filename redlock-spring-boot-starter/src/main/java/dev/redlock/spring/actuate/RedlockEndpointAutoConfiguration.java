package dev.redlock.spring.actuate;

import dev.redlock.spring.autoconfigure.LockInspectors;
import dev.redlock.spring.autoconfigure.RedlockAutoConfiguration;
import dev.redlock.spring.autoconfigure.SecretProperties;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** Adds the {@code redlock} endpoint, and keeps passwords out of Boot's own. */
@AutoConfiguration(after = RedlockAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnBean(LockInspectors.class)
public final class RedlockEndpointAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnAvailableEndpoint
    RedlockEndpoint redlockEndpoint(LockInspectors inspectors) {
        return new RedlockEndpoint(inspectors);
    }

    // With show-values on, the env and configprops endpoints hide nothing by themselves.
    @Bean
    SanitizingFunction redlockSanitizingFunction() {
        return data -> SecretProperties.isSecret(data.getKey()) || SecretProperties.embedsSecret(data.getValue())
                ? data.withSanitizedValue()
                : data;
    }
}
