package dev.redlock.chaos.systems;

import dev.redlock.LockClient;
import dev.redlock.chaos.history.LockVariant;
import dev.redlock.chaos.systems.Deployment.ClientSettings;
import dev.redlock.testbed.SentinelGroup;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A lock implementation with its servers. To add one, implement this and list it in {@link #getAll()}. */
public interface SystemUnderTest {

    /** Returns the systems by the name that {@code --system} takes. */
    static Map<String, SystemUnderTest> getAll() {
        return Map.ofEntries(
                Map.entry("redlock", new RedisSystem((count, lease) -> new QuorumDeployment(5, count, lease))),
                Map.entry("one-node", new RedisSystem((count, lease) -> new QuorumDeployment(1, count, lease))),
                Map.entry("proxy", new RedisSystem(ProxyDeployment::new)),
                Map.entry("list-change", new RedisSystem(ListChangeDeployment::new)),
                Map.entry(
                        "sentinel",
                        new RedisSystem(
                                (_, _) -> new SentinelDeployment(),
                                builder -> builder.sentinelMaster(SentinelGroup.MASTER))),
                Map.entry(
                        "cluster",
                        new RedisSystem((_, _) -> new ClusterDeployment(), builder -> builder.cluster(true))),
                Map.entry("zookeeper", new ZooKeeperEnsemble()),
                Map.entry("etcd", new EtcdCluster()),
                Map.entry("postgres", new PostgresSystem()),
                // Expected to fail.
                Map.entry("textbook", new BaselineSystem()));
    }

    static SystemUnderTest get(String name) {
        return Objects.requireNonNull(getAll().get(name), name);
    }

    /** Returns the lock variants that workers use. */
    default Set<LockVariant> getVariants() {
        return EnumSet.allOf(LockVariant.class);
    }

    /** Starts the servers. It runs in the runner's JVM. */
    Deployment deploy(int clientCount, Duration lease);

    /** Builds a client from {@link ClientSettings#addresses}. It runs in a client JVM, possibly during faults. */
    LockClient connect(List<String> addresses, Duration lease);
}
