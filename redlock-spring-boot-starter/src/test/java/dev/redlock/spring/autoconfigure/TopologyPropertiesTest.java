package dev.redlock.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.spring.DistributedLock;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import dev.redlock.testbed.Replication;
import dev.redlock.testbed.Sentinel;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class TopologyPropertiesTest {
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withPropertyValues("redlock.skip-recovery-wait=true")
            .withConfiguration(AutoConfigurations.of(
                    AopAutoConfiguration.class, RedlockAutoConfiguration.class, DistributedLockAutoConfiguration.class))
            .withBean(Shop.class)
            .withPropertyValues("redlock.lease=1500ms", "redlock.wait-time=30s");

    static class Shop {
        @DistributedLock(name = "stock")
        public Set<String> readKeysWhileLocked(RedisServer server) {
            return server.call(redis -> redis.keys("*stock"));
        }
    }

    @Test
    void aMethodRunsOnlyOnceTheReplicaOfASentinelsPrimaryHasItsLock() {
        try (RedisServers servers = Replication.startServers(2);
                Sentinel sentinel = Sentinel.start()) {
            Replication.follow(servers.get(0), List.of(servers.get(1)));
            sentinel.monitorWithoutFailover("mymaster", servers.get(0));

            runner.withPropertyValues("redlock.nodes=" + sentinel.getAddress(), "redlock.sentinel-master=mymaster")
                    .run(context -> assertThat(context.getBean(Shop.class).readKeysWhileLocked(servers.get(1)))
                            .containsExactly("lock:stock"));
        }
    }

    @Test
    void aMethodLocksInTheSlotOfACluster() {
        try (RedisServer node = RedisServer.start("--cluster-enabled", "yes")) {
            node.call(redis -> redis.clusterAddSlots(IntStream.range(0, 16_384).toArray()));

            runner.withPropertyValues(
                            "redlock.nodes=" + node.getAddress(), "redlock.cluster=true", "redlock.replica-acks=0")
                    .run(context -> assertThat(context.getBean(Shop.class).readKeysWhileLocked(node))
                            .containsExactly("{redlock}lock:stock"));
        }
    }
}
