package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.ReservedPort;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/** Nodes that crash, freeze or respond with errors. An error is never reported as contention. */
class FailingNodeTest extends FaultTest {

    @Test
    void aLeaseStaysValidWithTwoFailedNodesAndBecomesInvalidWithThree() throws Exception {
        fixture.start(5, LEASE);
        LockClient b = fixture.connect();
        Lease a = acquireOnEveryNode(fixture.connect());

        fixture.getNode(1).kill();
        fixture.getNode(2).freeze();
        assertRetainsLock(a, b, LEASE.multipliedBy(5));

        Future<Lease> next = runInThread(() -> acquireAfter(a, b)).outcome();
        fixture.getNode(3).freeze();
        waitUntil(() -> assertThat(a.isValid()).isFalse());
        assertThat(next).isNotDone();

        fixture.getNode(2).thaw();
        fixture.getNode(3).thaw();
        next.get().ensureValid();
    }

    @Test
    void aFrozenMajorityEndsAnAttemptWithEachNodesCause() {
        fixture.start(3, LONG_LEASE);
        LockClient client = fixture.connect();
        awaitVoters(client, 3);
        fixture.getNode(1).freeze();
        fixture.getNode(2).freeze();

        assertThatThrownBy(() -> client.lock(KEY).tryAcquire())
                .isInstanceOf(LockUnavailableException.class)
                .hasMessageContainingAll("2 of 3", fixture.getNode(1).getAddress() + ": no response", ": granted");

        fixture.getNode(1).thaw();
        fixture.getNode(2).thaw();
        awaitVoters(client, 3);
        acquire(client).close();
    }

    @Test
    void aNodeOutOfMemoryRefusesLocksButStillReleasesThem() {
        fixture.start(1, LONG_LEASE);
        LockClient client = fixture.connect();
        Lease held = acquire(client);

        fixture.getNode(1).call(redis -> redis.configSet("maxmemory", "1"));
        assertUnavailable(client, "OOM");
        held.close();
        awaitEmptyLockTables();

        fixture.getNode(1).call(redis -> redis.configSet("maxmemory", "0"));
        acquireAfter(held, client);
    }

    @Test
    void flushedScriptsCauseNoError() {
        fixture.start(1, LONG_LEASE);
        LockClient client = fixture.connect();

        for (int i = 0; i < 3; i++) {
            fixture.getNode(1).call(Jedis::scriptFlush);
            Lease lease = client.lock(KEY).tryAcquire().orElseThrow();
            fixture.getNode(1).call(Jedis::scriptFlush);
            lease.close();
            assertThat(readLockValue(fixture.getNode(1))).isNull();
        }
        assertThat(getNodeStatus(client, 1).errors()).isZero();
    }

    @Test
    void aLoadingNodeIsUnavailableUntilItHasLoaded() throws Exception {
        // Loading takes 20 ms a key, and the server responds after every 2 MB.
        fixture.start(1, LEASE, "--key-load-delay", "20000", "--rdbcompression", "no");
        RedisServer node = fixture.getNode(1);
        LockClient client = fixture.connect();
        IntStream.range(0, 200).forEach(i -> node.call(redis -> redis.setrange("filler:" + i, 256 * 1024, "end")));
        byte[] snapshot = node.createSnapshot();

        Future<?> restart = runInThread(() -> {
                    node.restartFrom(snapshot);
                    return null;
                })
                .outcome();

        waitUntil(() -> assertThat(getNodeStatus(client, 1).problem()).contains("LOADING"));
        assertUnavailable(client, "LOADING");
        restart.get();
        acquire(client).ensureValid();
    }

    @Test
    void aReplicaIsNotANode() {
        fixture.startEmpty(2, LEASE);
        fixture.getNode(2)
                .call(redis ->
                        redis.replicaof(ReservedPort.HOST, fixture.getNode(1).getPort()));

        LockClient client = fixture.connect();

        assertUnavailable(client, fixture.getNode(2).getAddress() + ": it is a replica");
    }

    @Test
    void aNodeThatWasTemporarilyAReplicaVotesOnlyAfterTheRecoveryWait() {
        fixture.start(3, LEASE, "--repl-diskless-sync-delay", "0");
        RedisServer otherPrimary = closeAfterTest(RedisServer.start("--repl-diskless-sync-delay", "0"));
        LockClient b = fixture.connect(fixture.createNetwork().reachOnly(2, 3));
        ClientNetwork networkOfA = fixture.createNetwork().reachOnly(1, 2);
        Lease a = acquire(fixture.connect(networkOfA));

        // A sync from another primary replaces the data, while the run id stays the same.
        networkOfA.reachOnly(1);
        fixture.getNode(2).call(redis -> redis.replicaof(ReservedPort.HOST, otherPrimary.getPort()));
        waitUntil(() -> assertThat(readState(fixture.getNode(2))).isEmpty());
        assertThatThrownBy(() -> b.lock("other").tryAcquire()).isInstanceOf(LockUnavailableException.class);
        fixture.getNode(2).call(Jedis::replicaofNoOne);

        acquireAfter(a, b);
    }

    @ParameterizedTest
    @CsvSource({"1, 0", "1, 100", "3, 0", "3, 100"})
    void aSingleAttemptSucceedsAfterTheServersHaveClosedItsConnections(int nodeCount, long idleMillis)
            throws InterruptedException {
        fixture.start(nodeCount, DEFAULT_LEASE);
        LockClient client = fixture.connect();
        ClientKillParams normalClients = new ClientKillParams().type(ClientType.NORMAL);

        for (int round = 0; round < 5; round++) {
            awaitAllVoters(client);
            assertThat(fixture.getNodes()).allMatch(node -> node.call(redis -> redis.clientKill(normalClients)) > 0);
            Thread.sleep(idleMillis);

            client.lock("key" + round).acquire(Duration.ZERO).close();
        }
    }
}
