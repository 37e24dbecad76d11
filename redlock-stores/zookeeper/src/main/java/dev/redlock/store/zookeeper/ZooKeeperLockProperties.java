package dev.redlock.store.zookeeper;

import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code redlock.zookeeper.*} settings.
 *
 * @param connectString The servers and an optional path, as in a:2181,b:2181/shop. Without it, the application's
 *     CuratorFramework bean is used.
 * @param properties ZooKeeper's own client settings, such as zookeeper.client.secure.
 */
@ConfigurationProperties("redlock.zookeeper")
record ZooKeeperLockProperties(
        @DefaultValue List<String> connectString,
        @DefaultValue Map<String, String> properties) {}
