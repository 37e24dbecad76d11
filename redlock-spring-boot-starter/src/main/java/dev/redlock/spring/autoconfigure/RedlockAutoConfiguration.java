package dev.redlock.spring.autoconfigure;

import dev.redlock.LockClient;
import dev.redlock.Redlock;
import java.util.Locale;
import org.springframework.beans.factory.BeanFactoryInitializer;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.StringUtils;

/** Supplies the {@link LockClient}, unless the application or a store's module already has. */
@AutoConfiguration
@EnableConfigurationProperties(RedlockProperties.class)
@ImportRuntimeHints(RedlockRuntimeHints.class)
public final class RedlockAutoConfiguration {
    /** This bean exists only if the client is the one that this class creates. */
    static final String STARTUP_BEAN_NAME = "redlockClientStartup";

    /** Declared first, so that a misspelt property is reported before the failure that it causes in the client. */
    @Bean
    static BeanFactoryInitializer<ListableBeanFactory> redlockPropertyValidation(ConfigurableEnvironment environment) {
        return beans -> PropertyValidator.validateProperties(environment, beans);
    }

    @Bean
    @ConditionalOnMissingBean(RedlockConnectionDetails.class)
    PropertiesConnectionDetails redlockConnectionDetails(
            RedlockProperties properties, ObjectProvider<SslBundles> bundles) {
        return new PropertiesConnectionDetails(properties, bundles.getIfAvailable(DefaultSslBundleRegistry::new));
    }

    /** Declared before the client, whose definition would make the condition false. */
    @Bean(STARTUP_BEAN_NAME)
    @ConditionalOnMissingBean(LockClient.class)
    static LockClientStartup redlockClientStartup(ObjectProvider<LockClient> client) {
        return new LockClientStartup(client);
    }

    // The store is chosen here and not by conditions, so that an ahead-of-time build does not freeze the choice.
    @Bean
    @ConditionalOnMissingBean
    LockClient lockClient(RedlockProperties properties, RedlockConnectionDetails connection) {
        String store = properties.getStore().strip().toLowerCase(Locale.ROOT);
        return switch (store) {
            case "redis", "" -> createRedisClient(properties, connection);
            case "memory" -> Redlock.inMemory();
            case "zookeeper", "etcd", "jdbc" ->
                throw new InvalidSettingsException(
                        "redlock.store is " + store + ", but nothing supplies that store.",
                        "Add the dependency dev.redlock:redlock-store-" + store + ".");
            default ->
                throw new InvalidSettingsException(
                        "redlock.store " + (store.matches("[\\w -]{1,30}") ? "'" + store + "' " : "")
                                + "is not a known store.",
                        "Set it to redis, memory, zookeeper, etcd or jdbc. Redis addresses go in redlock.nodes.");
        };
    }

    @Bean
    LockInspectors redlockInspectors(ListableBeanFactory beans) {
        return new LockInspectors(beans);
    }

    private static LockClient createRedisClient(RedlockProperties properties, RedlockConnectionDetails connection) {
        if (connection.getNodes().stream().noneMatch(StringUtils::hasText)) {
            throw new InvalidSettingsException(
                    "No Redis nodes are configured for distributed locks.",
                    "Set redlock.nodes (or REDLOCK_NODES), for example to redis://a:6379,redis://b:6379,redis://c:6379."
                            + " For tests and local runs in one JVM, set redlock.store=memory.");
        }
        SslBundle bundle = connection.getSslBundle();
        if (bundle != null && bundle.getOptions().isSpecified()) {
            // An SSLContext cannot carry them, and a restriction must not be dropped silently.
            throw new InvalidSettingsException(
                    "The SSL bundle for the Redis nodes restricts ciphers or protocols, which locks cannot apply.",
                    "Use a bundle without 'options', and set tls-protocols and tls-ciphers on the Redis servers.");
        }
        try {
            return Redlock.builder()
                    .nodes(connection.getNodes())
                    .username(connection.getUsername())
                    .password(connection.getPassword())
                    .sslContext(bundle == null ? null : bundle.createSslContext())
                    .sentinelMaster(properties.getSentinelMaster())
                    .cluster(properties.isCluster())
                    .replicaAcks(properties.getReplicaAcks())
                    .lease(properties.getLease())
                    .keyPrefix(properties.getKeyPrefix())
                    .skipRecoveryWait(properties.isSkipRecoveryWait())
                    .buildWithoutWaiting();
        } catch (IllegalArgumentException e) {
            throw new InvalidSettingsException(String.valueOf(e.getMessage()), "Correct the redlock.* properties.");
        }
    }
}
