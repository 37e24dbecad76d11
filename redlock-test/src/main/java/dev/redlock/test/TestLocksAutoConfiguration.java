package dev.redlock.test;

import dev.redlock.LockClient;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** The beans of {@link AutoConfigureTestLocks}. */
@AutoConfiguration
final class TestLocksAutoConfiguration {

    @Bean
    TestLocks testLocks(Environment environment) {
        return Binder.get(environment)
                .bind("redlock.lease", Duration.class)
                .map(TestLocks::new)
                .orElseGet(TestLocks::new);
    }

    /** The real client is never built, while its bean keeps its name and qualifiers. */
    @Bean
    static InstantiationAwareBeanPostProcessor testLockClients(ObjectProvider<TestLocks> locks) {
        return new InstantiationAwareBeanPostProcessor() {
            @Override
            public @Nullable Object postProcessBeforeInstantiation(Class<?> type, String name) {
                return type == LockClient.class ? locks.getObject().newClient() : null;
            }
        };
    }
}
