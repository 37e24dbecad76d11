package dev.redlock.chaos.systems;

import dev.redlock.testbed.RedisCluster;
import dev.redlock.testbed.RedisServer;
import java.util.List;
import redis.clients.jedis.args.ClusterFailoverOption;

/** A Redis Cluster, in which the locks' slot moves between two shards. */
final class ClusterDeployment extends FailoverDeployment {
    private final RedisCluster cluster = RedisCluster.start();
    private int shard;

    @Override
    public ClientSettings getClientSettings(int clientIndex) {
        return new ClientSettings(List.of(
                cluster.getServers().get(clientIndex % 6).getAddress(),
                cluster.getServers().get(6).getAddress()));
    }

    @Override
    RedisServer getPrimary() {
        return cluster.getPrimary(shard);
    }

    @Override
    List<RedisServer> getGroup() {
        return cluster.getShard(shard);
    }

    @Override
    void awaitSettled() {
        cluster.awaitSettled();
    }

    @Override
    List<Fault> getTopologyFaults() {
        return List.of(
                // The replica needs no vote, so for a moment the slot has two primaries.
                createFault("failover by takeover", (primary, replicas, random) -> {
                    replicas.get(random.nextInt(2))
                            .call(redis -> redis.clusterFailover(ClusterFailoverOption.TAKEOVER));
                    return Fault.NO_RECOVERY;
                }),
                createFault("slot moved", (primary, replicas, random) -> {
                    cluster.finishMove(primary, beginMove(primary));
                    return Fault.NO_RECOVERY;
                }),
                createFault("slot half migrated", (primary, replicas, random) -> {
                    RedisServer target = beginMove(primary);
                    List<String> keys = primary.call(redis -> redis.clusterGetKeysInSlot(RedisCluster.SLOT, 100));
                    cluster.moveKeys(
                            primary,
                            target,
                            keys.stream().filter(key -> random.nextBoolean()).toList());
                    return () -> cluster.finishMove(primary, target);
                }));
    }

    @Override
    public void close() {
        cluster.close();
    }

    /** Returns the primary of the other shard. */
    private RedisServer beginMove(RedisServer from) {
        shard = 1 - shard;
        RedisServer target = getPrimary();
        cluster.beginMove(from, target);
        return target;
    }
}
