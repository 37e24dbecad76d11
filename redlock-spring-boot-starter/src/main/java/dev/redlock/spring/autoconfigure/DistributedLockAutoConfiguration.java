package dev.redlock.spring.autoconfigure;

import dev.redlock.spring.aop.LockAdviceConfiguration;
import dev.redlock.spring.internal.invocation.LockDefaults;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Enables the annotation. It has no condition, so that an annotated method never runs unlocked. */
@AutoConfiguration
@EnableConfigurationProperties(RedlockProperties.class)
@Import(LockAdviceConfiguration.class)
public final class DistributedLockAutoConfiguration {

    @Bean
    LockDefaults redlockDefaults(RedlockProperties properties) {
        return new LockDefaults(properties.getWaitTime());
    }
}
