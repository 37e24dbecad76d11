package dev.redlock.topology;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.since;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.fixture.ContentionWorkload;
import dev.redlock.fixture.RedisTestSupport;
import dev.redlock.testbed.RedisCluster;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.Replication;
import dev.redlock.testbed.ReservedPort;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClusterResetType;
import redis.clients.jedis.params.ClientKillParams;

class ClusterTest extends RedisTestSupport {
    private static final String TAGGED_PREFIX = "{redlock}lock:";

    @Test
    void locksFollowAFailoverOfTheOnlyListedNodeAndResumeAfterClusterDown() {
        RedisCluster cluster = closeAfterTest(RedisCluster.start());
        RedisServer seed = cluster.getPrimary(0);
        ContentionWorkload workload = closeAfterTest(new ContentionWorkload());
        LockClient client = workload.addClient(
                createBuilder(seed.getAddress()).cluster(true).build());
        workload.addClient(createBuilder(seed.getAddress()).cluster(true).build());
        workload.awaitProgress();

        seed.kill();
        workload.awaitProgress();

        // This one has no replica, so its slot is uncovered and the whole cluster refuses.
        RedisServer third = cluster.getServers().get(6);
        third.freeze();
        awaitNodeProblem(client, "CLUSTERDOWN");
        third.thaw();
        workload.awaitProgress();
    }

    @Test
    void locksFollowASlotMigrationAndItsReversal() {
        RedisCluster cluster = closeAfterTest(RedisCluster.start());
        RedisServer source = cluster.getPrimary(0);
        RedisServer target = cluster.getPrimary(1);
        Redlock.Builder builder =
                createBuilder(cluster.getServers().get(6).getAddress()).cluster(true);
        ContentionWorkload workload = closeAfterTest(new ContentionWorkload());
        LockClient client = workload.addClient(builder.build());
        LockClient contender = workload.addClient(builder.build());
        List<String> braces = List.of("{a}", "{b}c", "}{", "{}", KEY);
        Lease holder = client.lock(braces).acquire(TIMEOUT);
        assertThat(source.<Boolean>call(redis -> redis.exists(TAGGED_PREFIX + "{b}c")))
                .isTrue();

        // The state is on the source and a held key on the target. Neither node may treat that key as free.
        cluster.beginMove(source, target);
        cluster.moveKeys(source, target, List.of(TAGGED_PREFIX + KEY));
        assertThatThrownBy(contender.lock(KEY)::tryAcquire)
                .isInstanceOf(LockUnavailableException.class)
                .hasMessageFindingMatch("TRYAGAIN|ASK");
        cluster.moveKeys(source, target, List.of(TAGGED_PREFIX + "__redlock__"));
        awaitNodeProblem(contender, "ASK");
        waitUntil(() -> assertThat(holder.isValid()).isFalse());

        cluster.finishMove(source, target);
        Lease next = acquireAfter(holder, contender);
        workload.awaitProgress();

        long startNanos = System.nanoTime();
        cluster.beginMove(target, source);
        cluster.finishMove(target, source);
        client.lock("other").acquire(TIMEOUT);
        assertThat(since(startNanos)).isGreaterThan(LEASE);
        next.close();
        acquireAfter(next, client);
        workload.awaitProgress();
        assertThat(source.<Boolean>call(redis -> redis.exists(TAGGED_PREFIX + KEY)))
                .isTrue();
    }

    @Test
    void aPrefixWithAHashTagSelectsTheSlot() {
        RedisServer node = closeAfterTest(startSingleNodeCluster());
        Map.of("app:{locks}:", "app:{locks}:", "", "{redlock}", "{}a{", "{redlock}{}a{").entrySet().stream()
                .map(prefix -> CompletableFuture.runAsync(
                        () -> {
                            connect(createBuilder(node.getAddress())
                                            .cluster(true)
                                            .replicaAcks(0)
                                            .keyPrefix(prefix.getKey()))
                                    .lock(List.of("x}", "{y}"))
                                    .acquire(TIMEOUT);
                            assertThat(node.<Boolean>call(redis -> redis.exists(prefix.getValue() + "x}")))
                                    .isTrue();
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Test
    void locksDoNotFollowAMemberThatJoinsAnotherCluster() {
        RedisServer primary = closeAfterTest(startSingleNodeCluster());
        RedisServer member = closeAfterTest(RedisServer.start("--cluster-enabled", "yes"));
        joinCluster(member, primary);
        member.call(redis -> redis.clusterReplicate(primary.call(Jedis::clusterMyId)));
        waitUntil(() -> assertThat(primary.<String>call(Jedis::clusterNodes)).contains("slave"));
        LockClient client =
                connect(createBuilder(primary.getAddress()).cluster(true).replicaAcks(0));

        // The primary is frozen, so the client polls only the reset member.
        primary.freeze();
        member.call(redis -> {
            redis.clusterReset(ClusterResetType.HARD);
            redis.clusterSetConfigEpoch(99);
            redis.clusterAddSlots(IntStream.range(0, 16_384).toArray());
            return redis.configResetStat();
        });
        waitUntil(() -> assertThat(member.<String>call(redis -> redis.info("commandstats")))
                .containsPattern("cmdstat_cluster(\\|nodes)?:calls=([2-9]|\\d\\d)"));
        primary.thaw();

        acquire(client);
        assertThat(member.<Long>call(Jedis::dbSize))
                .as("keys in the other cluster")
                .isZero();
    }

    @Test
    void aListedPrimaryGetsItsOwnPasswordWhicheverMemberReportsIt() {
        RedisServer primary = closeAfterTest(startSingleNodeCluster("--requirepass", "one"));
        RedisServer member = closeAfterTest(RedisServer.start("--cluster-enabled", "yes", "--requirepass", "two"));
        joinCluster(member, primary);
        LockClient client =
                connect(createBuilder("redis://:two@" + member.getAddress(), "redis://:one@" + primary.getAddress())
                        .cluster(true)
                        .replicaAcks(0));

        // The first connection may have followed the primary's own response.
        primary.call(redis -> redis.clientKill(new ClientKillParams().user("default")));
        assertThat(client.lock(KEY).acquire(LEASE.multipliedBy(10)).isValid()).isTrue();
    }

    @Test
    void aShardIsRestartedReplicasFirst() {
        RedisCluster cluster = closeAfterTest(RedisCluster.start());
        ContentionWorkload workload = closeAfterTest(new ContentionWorkload());
        for (int i = 0; i < 2; i++) {
            workload.addClient(createBuilder(cluster.getServers().get(i).getAddress())
                    .cluster(true)
                    .build());
        }
        List<RedisServer> shard = cluster.getShard(0);
        workload.restartSequentially(shard.subList(1, 3), cluster::awaitSettled);

        shard.get(1).call(Jedis::clusterFailover);
        Replication.awaitFollowing(shard.get(1), shard.get(0));
        workload.restartSequentially(shard.subList(0, 1), cluster::awaitSettled);
    }

    private static void joinCluster(RedisServer member, RedisServer primary) {
        member.call(redis -> redis.clusterMeet(ReservedPort.HOST, primary.getPort()));
        waitUntil(() -> assertThat(member.<String>call(Jedis::clusterNodes)).contains("0-16383"));
    }

    static RedisServer startSingleNodeCluster(String... arguments) {
        RedisServer node = RedisServer.start(Stream.concat(Stream.of("--cluster-enabled", "yes"), Stream.of(arguments))
                .toArray(String[]::new));
        node.call(redis -> redis.clusterAddSlots(IntStream.range(0, 16_384).toArray()));
        return node;
    }
}
