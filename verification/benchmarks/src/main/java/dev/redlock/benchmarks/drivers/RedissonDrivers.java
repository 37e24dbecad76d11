package dev.redlock.benchmarks.drivers;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.BiFunction;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson's locks, with their watchdog enabled. */
public final class RedissonDrivers {
    public static final LockImplementation LOCK =
            createOneNodeImplementation("Redisson RLock", RedissonClient::getLock);
    public static final LockImplementation FENCED =
            createOneNodeImplementation("Redisson RFencedLock", RedissonClient::getFencedLock);
    public static final LockImplementation FAIR =
            createOneNodeImplementation("Redisson fair lock", RedissonClient::getFairLock);
    public static final LockImplementation READ = createOneNodeImplementation(
            "Redisson read lock", (client, key) -> client.getReadWriteLock(key).readLock());
    public static final LockImplementation TEN_LOCKS = createOneNodeImplementation(
            "Redisson MultiLock of 10",
            (client, key) -> client.getMultiLock(LockDriver.createKeySet(key, 10).stream()
                    .map(client::getLock)
                    .toArray(RLock[]::new)));
    public static final LockImplementation TEN_VALUES = createOneNodeImplementation(
            "Redisson grouped MultiLock of 10",
            (client, key) -> client.getMultiLock("group", List.<Object>copyOf(LockDriver.createKeySet(key, 10))));
    public static final LockImplementation RED_LOCK =
            new LockImplementation("RedissonRedLock", false, RedissonDrivers::connectRedLock);

    // Redisson's manual advises one group for all instances in a JVM; the default is 32 threads for each.
    private static final EventLoopGroup EVENT_LOOPS =
            new MultiThreadIoEventLoopGroup(new DefaultThreadFactory("redisson", true), NioIoHandler.newFactory());

    private RedissonDrivers() {}

    static RedissonClient connect(String node) {
        Config config = new Config().setEventLoopGroup(EVENT_LOOPS);
        config.useSingleServer().setAddress("redis://" + node);
        return Redisson.create(config);
    }

    static void shutdown(RedissonClient client) {
        client.shutdown(0, 2, TimeUnit.SECONDS);
    }

    private static LockImplementation createOneNodeImplementation(
            String name, BiFunction<RedissonClient, String, Lock> lock) {
        return new LockImplementation(name, false, nodes -> {
            RedissonClient client = connect(nodes.getFirst());
            return LockDriver.of(key -> lock.apply(client, key), () -> shutdown(client));
        });
    }

    @SuppressWarnings("deprecation") // RedissonRedLock has no replacement for independent nodes.
    private static LockDriver connectRedLock(List<String> nodes) {
        List<RedissonClient> clients =
                nodes.stream().map(RedissonDrivers::connect).toList();
        return LockDriver.of(
                key -> new org.redisson.RedissonRedLock(
                        clients.stream().map(client -> client.getLock(key)).toArray(RLock[]::new)),
                () -> clients.forEach(RedissonDrivers::shutdown));
    }
}
