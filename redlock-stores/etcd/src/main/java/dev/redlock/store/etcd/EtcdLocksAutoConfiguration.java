package dev.redlock.store.etcd;

import dev.redlock.LockClient;
import dev.redlock.spring.autoconfigure.RedlockProperties;
import dev.redlock.store.common.spring.ConditionalOnStore;
import dev.redlock.store.common.spring.StorePropertiesMapper;
import io.etcd.jetcd.Client;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** Supplies the {@link LockClient} for {@code redlock.store=etcd}. */
@AutoConfiguration(beforeName = StorePropertiesMapper.DEFAULT_CONFIGURATION)
@ConditionalOnClass(RedlockProperties.class)
@ConditionalOnStore("etcd")
@EnableConfigurationProperties({RedlockProperties.class, EtcdLockProperties.class})
public final class EtcdLocksAutoConfiguration {

    @Bean
    @Lazy(false)
    @ConditionalOnMissingBean
    LockClient lockClient(
            RedlockProperties redlockProperties,
            EtcdLockProperties storeProperties,
            ObjectProvider<Client> client,
            ObjectProvider<SslBundles> bundles) {
        EtcdLocks builder = EtcdLocks.builder().endpoints(storeProperties.endpoints());
        StorePropertiesMapper.applyCredentials(redlockProperties, builder::credentials);
        if (redlockProperties.getSsl().isEnabled()) {
            builder.sslContext(createSslContext(
                    redlockProperties.getSsl().getBundle(), bundles.getIfAvailable(DefaultSslBundleRegistry::new)));
        }
        if (storeProperties.endpoints().isEmpty()) {
            client.ifAvailable(builder::client);
        }
        return StorePropertiesMapper.buildClient(redlockProperties, builder);
    }

    private static SSLContext createSslContext(@Nullable String name, SslBundles bundles) {
        SslBundle bundle = name == null || name.isBlank() ? SslBundle.systemDefault() : bundles.getBundle(name.strip());
        if (bundle.getOptions().isSpecified()) {
            // An SSLContext cannot carry them, and a restriction must not be silently dropped.
            throw new IllegalArgumentException("The SSL bundle for etcd restricts ciphers or protocols, which locks"
                    + " cannot apply. Use a bundle without 'options', and restrict them on the servers.");
        }
        return bundle.createSslContext();
    }
}
