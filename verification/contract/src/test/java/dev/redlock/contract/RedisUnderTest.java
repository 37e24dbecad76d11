package dev.redlock.contract;

import dev.redlock.LockClient;
import dev.redlock.Redlock;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import java.time.Duration;

final class RedisUnderTest implements StoreUnderTest {
    private static final String STATE = "lock:__redlock__";

    private final RedisServers servers;

    RedisUnderTest(int nodes) {
        servers = RedisServers.start(nodes);
    }

    @Override
    public Duration lease() {
        return StoreUnderTest.chooseLease(Duration.ofSeconds(3));
    }

    @Override
    public LockClient connect() {
        return connect(String.join(",", servers.getAddresses()));
    }

    private LockClient connect(String nodes) {
        return Redlock.builder()
                .nodes(nodes)
                .lease(lease())
                .skipRecoveryWait(!Boolean.getBoolean("contract.defaults"))
                .build();
    }

    @Override
    public PartitionableClient connectPartitionable() {
        return PartitionableClient.createProxied(
                servers.getAll().stream().map(RedisServer::getPort).toList(), this::connect);
    }

    /** Every key but the state, and the state's entries for keys. */
    @Override
    public long countRecords() {
        return servers.getAll().stream()
                .mapToLong(server -> server.call(redis -> redis.dbSize()
                        - 1
                        + redis.hkeys(STATE).stream()
                                .filter(field -> field.startsWith("k:"))
                                .count()))
                .sum();
    }

    @Override
    public void close() {
        servers.close();
    }
}
