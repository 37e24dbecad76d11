package dev.redlock.benchmarks.drivers;

import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;
import redis.clients.jedis.HostAndPort;

/** Spring Integration's registry on Lettuce, Boot's default driver, in both of its modes. */
public final class SpringIntegrationDrivers {
    public static final LockImplementation SPIN =
            createImplementation("Spring Integration, spin", RedisLockType.SPIN_LOCK);
    public static final LockImplementation PUB_SUB =
            createImplementation("Spring Integration, pub-sub", RedisLockType.PUB_SUB_LOCK);

    private SpringIntegrationDrivers() {}

    private static LockImplementation createImplementation(String name, RedisLockType type) {
        return new LockImplementation(name, false, nodes -> {
            HostAndPort node = HostAndPort.from(nodes.getFirst());
            LettuceConnectionFactory connections = new LettuceConnectionFactory(node.getHost(), node.getPort());
            connections.afterPropertiesSet();
            RedisLockRegistry registry = new RedisLockRegistry(connections, "lock");
            registry.setRedisLockType(type);
            return LockDriver.of(registry::obtain, () -> {
                registry.destroy();
                connections.destroy();
            });
        });
    }
}
