package dev.redlock.store.zookeeper;

import dev.redlock.LockClient;
import dev.redlock.spring.autoconfigure.RedlockProperties;
import dev.redlock.store.common.spring.ConditionalOnStore;
import dev.redlock.store.common.spring.StorePropertiesMapper;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.client.ZKClientConfig;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.util.StringUtils;

/** Supplies the {@link LockClient} for {@code redlock.store=zookeeper}. */
@AutoConfiguration(beforeName = StorePropertiesMapper.DEFAULT_CONFIGURATION)
@ConditionalOnClass(RedlockProperties.class)
@ConditionalOnStore("zookeeper")
@EnableConfigurationProperties({RedlockProperties.class, ZooKeeperLockProperties.class})
public final class ZooKeeperLocksAutoConfiguration {

    @Bean
    @Lazy(false)
    @ConditionalOnMissingBean
    LockClient lockClient(
            RedlockProperties redlockProperties,
            ZooKeeperLockProperties storeProperties,
            ObjectProvider<CuratorFramework> curator) {
        ZooKeeperLocks builder =
                ZooKeeperLocks.builder().connectString(String.join(",", storeProperties.connectString()));
        storeProperties.properties().forEach(builder::property);
        if (redlockProperties.getSsl().isEnabled()) {
            if (StringUtils.hasText(redlockProperties.getSsl().getBundle())) {
                throw new IllegalArgumentException("ZooKeeper's client cannot use redlock.ssl.bundle. For TLS, set"
                        + " redlock.ssl.enabled=true, and zookeeper.ssl.* under redlock.zookeeper.properties.");
            }
            builder.property(ZKClientConfig.SECURE_CLIENT, "true");
        }
        StorePropertiesMapper.applyCredentials(redlockProperties, builder::credentials);
        if (storeProperties.connectString().isEmpty()) {
            curator.ifAvailable(builder::client);
        }
        return StorePropertiesMapper.buildClient(redlockProperties, builder);
    }
}
