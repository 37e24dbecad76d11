package dev.redlock.topology;

import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.redlock.LockClient;
import dev.redlock.fixture.ContentionWorkload;
import dev.redlock.fixture.RedisTestSupport;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import dev.redlock.testbed.ReservedPort;
import dev.redlock.testbed.Sentinel;
import dev.redlock.testbed.SentinelGroup;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SentinelTest extends RedisTestSupport {

    @Test
    void locksFollowAFailoverAndContinueWithoutTheSentinels() {
        SentinelGroup group = closeAfterTest(SentinelGroup.start());
        ContentionWorkload workload = closeAfterTest(new ContentionWorkload());
        for (int i = 0; i < 2; i++) {
            workload.addClient(createBuilder(group.getAddresses())
                    .sentinelMaster(SentinelGroup.MASTER)
                    .build());
        }
        workload.awaitProgress();

        // A frozen primary closes no connection, so only the Sentinels detect the failure.
        RedisServer old = group.getPrimary();
        old.freeze();
        workload.awaitProgress();
        assertThat(group.getSentinels())
                .anyMatch(sentinel -> sentinel.getMasterField(SentinelGroup.MASTER, "port") != old.getPort());

        old.thaw();
        group.getSentinels().forEach(sentinel -> sentinel.getProcess().kill());
        workload.awaitProgress();
    }

    @Test
    void aGroupIsRestartedReplicasFirst() {
        SentinelGroup group = closeAfterTest(SentinelGroup.start());
        ContentionWorkload workload = closeAfterTest(new ContentionWorkload());
        for (int i = 0; i < 2; i++) {
            workload.addClient(createBuilder(group.getAddresses())
                    .sentinelMaster(SentinelGroup.MASTER)
                    .build());
        }
        RedisServer old = group.getPrimary();
        List<RedisServer> replicas = group.getServers().getAll().stream()
                .filter(server -> server != old)
                .toList();
        workload.restartSequentially(replicas, group::awaitSettled);

        group.replacePrimary();
        assertThat(group.getPrimary()).isNotSameAs(old);
        group.awaitSettled();
        workload.awaitProgress();
        workload.restartSequentially(List.of(old), group::awaitSettled);
    }

    @Test
    void theSentinelWithTheNewestEpochWinsOverStaleAndFrozenOnes() {
        RedisServers servers = closeAfterTest(RedisServers.start(2));
        Sentinel frozen = closeAfterTest(Sentinel.start());
        frozen.getProcess().freeze();
        Sentinel stale = closeAfterTest(startSentinel(servers.get(0), 1));
        Sentinel current = closeAfterTest(startSentinel(servers.get(1), 2));

        LockClient client = connect(createBuilder(frozen.getAddress(), stale.getAddress(), current.getAddress())
                .sentinelMaster(" locks ")
                .replicaAcks(0));

        acquire(client);
        assertThat(servers.get(1).<Boolean>call(redis -> redis.exists(LOCK_KEY)))
                .isTrue();
        assertThat(getNodeStatus(client, 1).address()).isEqualTo("sentinel/locks");
    }

    @Test
    void sentinelsAndThePrimaryHaveTheirOwnPasswords() {
        RedisServer primary = closeAfterTest(RedisServer.start("--requirepass", "for-the-primary"));
        String monitor = "sentinel monitor locks 127.0.0.1 " + primary.getPort() + " 9";
        Sentinel withoutPassword = closeAfterTest(Sentinel.start(monitor));
        Sentinel withPassword = closeAfterTest(Sentinel.start(monitor, "requirepass for-the-sentinel"));

        assertStartupFails(
                createBuilder(withPassword.getAddress()).sentinelMaster("locks").password("for-the-primary"),
                "put it in its address");
        assertStartupFails(
                createBuilder(withoutPassword.getAddress()).sentinelMaster("locks"),
                "primary " + primary.getAddress() + ": NOAUTH");

        acquire(connect(createBuilder("redis://:for-the-sentinel@" + withPassword.getAddress() + "/3")
                .sentinelMaster("locks")
                .password("for-the-primary")
                .replicaAcks(0)));
        assertThat(primary.<String>call(redis -> redis.info("keyspace")))
                .contains("db3:keys=2")
                .doesNotContain("db0");
    }

    @Test
    void aWrongTopologySettingIsReportedWithItsCause() {
        RedisServer plain = closeAfterTest(RedisServer.start());
        RedisServer member = closeAfterTest(RedisServer.start("--cluster-enabled", "yes"));
        Sentinel sentinel = closeAfterTest(Sentinel.start());
        sentinel.monitorWithoutFailover("locks", plain);

        assertStartupFails(createBuilder(sentinel.getAddress()), "it is a Sentinel");
        assertStartupFails(createBuilder(member.getAddress()), "turn on the cluster setting");
        awaitNodeProblem(connect(createBuilder(member.getAddress()).cluster(true)), "no primary serves slot");
        assertStartupFails(createBuilder(plain.getAddress()).cluster(true), "it is not in a cluster");
        assertStartupFails(createBuilder(plain.getAddress()).sentinelMaster("locks"), "it is not a Sentinel");
        assertStartupFails(createBuilder(sentinel.getAddress()).sentinelMaster("lokcs"), "No such master");
        awaitNodeProblem(connect(createBuilder(sentinel.getAddress()).sentinelMaster("locks")), "replica-acks");
    }

    @Test
    void settingsThatContradictEachOtherAreRefused() {
        String a = closeAfterTest(ReservedPort.reserve()).getAddress();
        String b = closeAfterTest(ReservedPort.reserve()).getAddress();
        Map.of(
                        createBuilder(a).sentinelMaster("locks").cluster(true), "Choose one",
                        createBuilder(a).replicaAcks(1), "only to Sentinel and Cluster",
                        createBuilder("redis://" + a + "/1").cluster(true), "only database 0",
                        createBuilder("redis://" + a + "/1", b).sentinelMaster("locks"), "different databases")
                .forEach((builder, expectedMessage) -> assertThatIllegalArgumentException()
                        .isThrownBy(builder::build)
                        .withMessageContaining(expectedMessage));
        assertThatIllegalArgumentException().isThrownBy(() -> createBuilder(a).replicaAcks(-1));
    }

    @Test
    void closeStopsTheThreadsThatPollTheSentinels() {
        Sentinel sentinel = closeAfterTest(Sentinel.start());
        sentinel.monitorWithoutFailover("closing", closeAfterTest(RedisServer.start()));
        LockClient client =
                createBuilder(sentinel.getAddress()).sentinelMaster("closing").build();
        assertThat(Thread.getAllStackTraces().keySet()).anyMatch(SentinelTest::isClientThread);

        client.close();
        waitUntil(() -> assertThat(Thread.getAllStackTraces().keySet()).noneMatch(SentinelTest::isClientThread));
    }

    private static boolean isClientThread(Thread thread) {
        return thread.getName().contains("sentinel/closing");
    }

    private static Sentinel startSentinel(RedisServer primary, int epoch) {
        return Sentinel.start(
                "sentinel monitor locks 127.0.0.1 " + primary.getPort() + " 9", "sentinel config-epoch locks " + epoch);
    }
}
