package dev.redlock.store.etcd;

import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code redlock.etcd.*} settings.
 *
 * @param endpoints The members of one cluster, as host:port or https://host:port. Without them, the application's
 *     jetcd Client bean is used.
 */
@ConfigurationProperties("redlock.etcd")
record EtcdLockProperties(@DefaultValue List<String> endpoints) {}
