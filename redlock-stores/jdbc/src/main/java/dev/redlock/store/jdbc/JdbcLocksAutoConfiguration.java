package dev.redlock.store.jdbc;

import dev.redlock.LockClient;
import dev.redlock.spring.autoconfigure.RedlockProperties;
import dev.redlock.store.common.spring.ConditionalOnStore;
import dev.redlock.store.common.spring.StorePropertiesMapper;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** Supplies the {@link LockClient} for {@code redlock.store=jdbc}, once the application's migrations have run. */
@AutoConfiguration(beforeName = StorePropertiesMapper.DEFAULT_CONFIGURATION)
@ConditionalOnClass(RedlockProperties.class)
@ConditionalOnStore("jdbc")
@EnableConfigurationProperties({RedlockProperties.class, JdbcLockProperties.class})
public final class JdbcLocksAutoConfiguration {

    @Bean
    @Lazy(false)
    @ConditionalOnMissingBean
    @DependsOnDatabaseInitialization
    LockClient lockClient(RedlockProperties properties, JdbcLockProperties jdbcProperties, DataSource dataSource) {
        return StorePropertiesMapper.buildClient(
                properties, JdbcLocks.builder(dataSource).createTable(jdbcProperties.createTable()));
    }
}
