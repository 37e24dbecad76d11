package dev.redlock.store.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.LockClient;
import dev.redlock.Redlock;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.autoconfigure.DistributedLockAutoConfiguration;
import dev.redlock.spring.autoconfigure.RedlockAutoConfiguration;
import dev.redlock.testbed.RedisServer;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

@Execution(ExecutionMode.CONCURRENT)
class TwoStoresTest {

    @Test
    void eachMethodLocksInItsOwnStore() {
        try (RedisServer redis = RedisServer.start()) {
            new ApplicationContextRunner()
                    .withConfiguration(AutoConfigurations.of(
                            RedlockAutoConfiguration.class, DistributedLockAutoConfiguration.class))
                    .withPropertyValues("redlock.nodes=" + redis.getAddress())
                    .withBean(DataSource.class, () -> new DriverManagerDataSource("jdbc:h2:mem:two;DB_CLOSE_DELAY=-1"))
                    .withUserConfiguration(Stores.class, Accounts.class)
                    .run(context -> {
                        Accounts accounts = context.getBean(Accounts.class);
                        LockClient ledger = context.getBean("ledgerLocks", LockClient.class);
                        accounts.refresh(7, () -> {
                            assertThat(redis.<Boolean>call(jedis -> jedis.exists("lock:account:7")))
                                    .isTrue();
                            assertThat(ledger.inspector().holders("account:7")).isEmpty();
                        });
                        accounts.settle(7, () -> {
                            assertThat(redis.<Boolean>call(jedis -> jedis.exists("lock:account:7")))
                                    .isFalse();
                            assertThat(ledger.inspector().holders("account:7")).hasSize(1);
                        });
                    });
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Stores {
        @Bean
        @Primary
        LockClient everydayLocks(@Value("${redlock.nodes}") List<String> nodes) {
            return Redlock.builder().nodes(nodes).build();
        }

        @Bean
        LockClient ledgerLocks(DataSource dataSource) {
            return JdbcLocks.builder(dataSource).createTable(true).build();
        }
    }

    static class Accounts {
        @DistributedLock(name = "account", key = "#id")
        public void refresh(long id, Runnable work) {
            work.run();
        }

        @DistributedLock(name = "account", key = "#id", client = "ledgerLocks")
        public void settle(long id, Runnable work) {
            work.run();
        }
    }
}
