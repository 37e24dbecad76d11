package dev.redlock.testbed;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.MigrateParams;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * A Redis Cluster of seven servers. Shards 0 and 1 have a primary and two replicas each, and shard 0 starts with the
 * locks' slot. The last server is a third primary, so that a majority is left to vote on a failover.
 */
public final class RedisCluster implements AutoCloseable {
    /** The slot of the default key prefix. */
    public static final int SLOT = JedisClusterCRC16.getSlot("{redlock}");

    private final RedisServers servers = Replication.startServers(
            7,
            "--cluster-enabled",
            "yes",
            "--cluster-node-timeout",
            "1000",
            "--cluster-replica-validity-factor",
            "0",
            "--cluster-allow-replica-migration",
            "no");

    private RedisCluster() {}

    public static RedisCluster start() {
        RedisCluster cluster = new RedisCluster();
        cluster.form();
        return cluster;
    }

    public RedisServers getServers() {
        return servers;
    }

    public List<RedisServer> getShard(int shard) {
        return servers.getAll().subList(3 * shard, 3 * shard + 3);
    }

    /** The first running server of the shard that takes itself for a primary. */
    public RedisServer getPrimary(int shard) {
        return getShard(shard).stream()
                .filter(server -> server.getProcess().isAlive() && Replication.isPrimary(server))
                .findFirst()
                .orElseThrow();
    }

    /** Marks the locks' slot as migrating, and moves no key yet. */
    public void beginMove(RedisServer from, RedisServer to) {
        to.call(redis -> redis.clusterSetSlotImporting(SLOT, getNodeId(from)));
        from.call(redis -> redis.clusterSetSlotMigrating(SLOT, getNodeId(to)));
    }

    public void moveKeys(RedisServer from, RedisServer to, List<String> keys) {
        if (keys.isEmpty()) {
            return;
        }
        from.call(redis -> redis.migrate(
                ReservedPort.HOST,
                to.getPort(),
                0,
                20_000,
                new MigrateParams().replace(),
                keys.toArray(String[]::new)));
    }

    /** Moves the keys that are left, and hands the slot over as {@code redis-cli --cluster reshard} does. */
    public void finishMove(RedisServer from, RedisServer to) {
        while (from.call(redis -> redis.clusterCountKeysInSlot(SLOT)) > 0) {
            moveKeys(from, to, from.call(redis -> redis.clusterGetKeysInSlot(SLOT, 100)));
        }
        for (RedisServer server : List.of(to, from)) {
            server.call(redis -> redis.clusterSetSlotNode(SLOT, getNodeId(to)));
        }
    }

    /** Waits until every server has the same view, in which none has failed and the four replicas have synced. */
    public void awaitSettled() {
        Replication.waitUntil("the cluster settles", () -> {
            List<String> views = servers.getAll().stream()
                    .map(server -> server.call(Jedis::clusterNodes))
                    .toList();
            return views.stream().noneMatch(view -> view.contains("fail"))
                    && views.stream()
                                    .map(RedisCluster::parseRolesAndSlots)
                                    .distinct()
                                    .count()
                            == 1
                    && countServersReporting("master_link_status:up") == 4
                    && servers.getAll().stream()
                            .allMatch(server -> server.call(Jedis::clusterInfo).contains("cluster_state:ok"));
        });
    }

    @Override
    public void close() {
        servers.close();
    }

    private void form() {
        servers.get(0)
                .call(redis -> redis.clusterAddSlots(IntStream.range(2, 16_384).toArray()));
        servers.get(3).call(redis -> redis.clusterAddSlots(0));
        servers.get(6).call(redis -> redis.clusterAddSlots(1));
        for (int i = 0; i < servers.size(); i++) {
            long epoch = i + 1L;
            servers.get(i).call(redis -> redis.clusterSetConfigEpoch(epoch));
        }
        for (int i = 0; i < servers.size(); i++) {
            for (RedisServer other : servers.getAll().subList(0, i)) {
                servers.get(i).call(redis -> redis.clusterMeet(ReservedPort.HOST, other.getPort()));
            }
        }
        for (int replica : new int[] {1, 2, 4, 5}) {
            String primary = getNodeId(servers.get(replica / 3 * 3));
            Replication.waitUntil(
                    "a replica meets its primary",
                    () -> Objects.equals(servers.get(replica).call(redis -> redis.clusterReplicate(primary)), "OK"));
        }
        awaitSettled();
    }

    private long countServersReporting(String fact) {
        return servers.getAll().stream()
                .filter(server -> Replication.readInfo(server).contains(fact))
                .count();
    }

    /** Each member's id, primary and slots. */
    private static List<String> parseRolesAndSlots(String nodes) {
        return nodes.lines()
                .map(line -> line.replaceAll("^(\\S+) \\S+ \\S+ (\\S+) \\S+ \\S+ \\S+ \\S+", "$1 $2"))
                .sorted()
                .toList();
    }

    private static String getNodeId(RedisServer server) {
        return server.call(Jedis::clusterMyId);
    }
}
