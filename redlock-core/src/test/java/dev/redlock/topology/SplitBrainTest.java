package dev.redlock.topology;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.since;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockInspector.NodeState;
import dev.redlock.LockUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.fixture.RedisTestSupport;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import dev.redlock.testbed.Replication;
import dev.redlock.testbed.ReservedPort;
import dev.redlock.testbed.Sentinel;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Scripted failovers, in which clients disagree about who the primary is. */
class SplitBrainTest extends RedisTestSupport {
    private RedisServers servers;
    private RedisServer first;
    private Sentinel sentinel;

    @Test
    void aGrantNeedsAMajorityOfThePrimaryAndItsReplicas() {
        startGroup(3);
        LockClient client = connect(createSentinelBuilder("first"));
        servers.get(1).freeze();
        Lease holder = acquire(client);

        servers.get(2).freeze();
        assertThatThrownBy(client.lock("other")::tryAcquire)
                .isInstanceOf(LockUnavailableException.class)
                .hasMessageContaining("needs 1 of its replicas");
        waitUntil(() -> assertThat(holder.isValid()).isFalse());
        awaitNodeProblem(client, "needs 1 of its replicas");

        servers.get(1).thaw();
        acquireAfter(holder, client);
    }

    @Test
    void replicasThatAreDownStillCountTowardsTheMajority() {
        startGroup(5);
        waitUntil(
                () -> assertThat(sentinel.getMasterField("first", "num-slaves")).isEqualTo(4));
        servers.getAll().subList(2, 5).forEach(RedisServer::kill);

        awaitNodeProblem(connect(createSentinelBuilder("first")), "needs 2 of its replicas");
        assertCanLock(createSentinelBuilder("first").replicaAcks(1));

        sentinel.runCommand("RESET first");
        assertCanLock(createSentinelBuilder("first"));
    }

    @Test
    void aSuccessorGrantsNothingWhileTheOldPrimaryKeepsItsMajority() {
        startGroup(3);
        Lease holder = acquire(connect(createSentinelBuilder("first")));
        RedisServer second = promoteReplica(2);
        LockClient contender = connect(createSentinelBuilder("second"));

        assertThatThrownBy(() -> contender.lock(KEY).acquire(LEASE.multipliedBy(2)))
                .isInstanceOf(LockUnavailableException.class);
        holder.ensureValid();

        // The time without a majority does not count towards the wait.
        long startNanos = System.nanoTime();
        Replication.follow(second, List.of(servers.get(1)));
        acquireAfter(holder, contender);
        assertThat(since(startNanos)).isGreaterThan(LEASE);
    }

    @Test
    void anOldPrimaryThatRegainsItsReplicaWaitsForItsSuccessorsLeasesToExpire() {
        startGroup(3);
        LockClient stale = connect(createSentinelBuilder("first"));
        acquire(stale).close();
        Replication.follow(promoteReplica(2), List.of(servers.get(1)));
        Lease holder = acquire(connect(createSentinelBuilder("second")));

        // As when a replica restarts with an old configuration file.
        long startNanos = System.nanoTime();
        Replication.follow(first, List.of(servers.get(1)));
        acquireAfter(holder, stale);
        assertThat(since(startNanos)).isGreaterThan(LEASE);
    }

    @Test
    void anOldPrimaryAlsoWaitsForLeasesThatItsSuccessorOnlyRenewed() {
        startGroup(3);
        Duration lease = LEASE.multipliedBy(3);
        sentinel.monitorWithoutFailover("moving", first);
        LockClient stale = connect(createSentinelBuilder("first").lease(lease));
        Lease holder = acquire(connect(createSentinelBuilder("moving").lease(lease)));

        RedisServer second = promoteReplica(2);
        Replication.follow(second, List.of(servers.get(1)));
        sentinel.runCommand("REMOVE moving");
        sentinel.monitorWithoutFailover("moving", second);
        waitUntil(() -> assertThat(holder.remaining().toMillis())
                .as("the lease outlasts what the old primary knows of it")
                .isGreaterThan(first.<Long>call(redis -> redis.pttl(LOCK_KEY)) + 400));

        // The successor is still recovering, and the old primary has been without a majority for less than a lease.
        Replication.follow(first, List.of(servers.get(1)));
        acquireAfter(holder, stale);
    }

    @Test
    void aPrimaryThatWasTemporarilyAReplicaWaitsAlthoughItNeverRestarted() {
        startGroup(1);
        LockClient client = connect(createSentinelBuilder("first").replicaAcks(0));
        acquire(client).close();
        String runId = readStateField(first, "run_id");

        // It never syncs, so its state still names it and says that it votes.
        int silentPort = closeAfterTest(ReservedPort.reserve()).getNumber();
        long startNanos = System.nanoTime();
        first.call(redis -> {
            redis.replicaof(ReservedPort.HOST, silentPort);
            return redis.replicaofNoOne();
        });

        acquire(client);
        assertThat(since(startNanos)).isGreaterThan(LEASE);
        assertThat(readStateField(first, "run_id")).isNotEqualTo(runId);
    }

    @Test
    void anEmptyPromotedPrimaryWaitsOneLease() {
        startGroup(3);
        Lease holder = acquire(connect(createSentinelBuilder("first")));
        servers.get(2).restartEmpty();
        Replication.follow(promoteReplica(2), List.of(servers.get(1)));

        // This client has never seen a voter, and the only server that it knows is empty.
        long startNanos = System.nanoTime();
        acquireAfter(holder, connect(createSentinelBuilder("second")));
        assertThat(since(startNanos)).isGreaterThan(LEASE);
    }

    @Test
    void aReplicaThatIsRebuiltDoesNotPauseLocking() {
        startGroup(3);
        LockClient client = connect(createSentinelBuilder("first").lease(LEASE.multipliedBy(2)));
        Lease holder = acquire(client);
        String incarnation = readStateField(first, "incarnation");

        servers.get(2).restartEmpty();
        Replication.follow(first, List.of(servers.get(2)));
        client.lock("other").acquire(TIMEOUT).close();

        // This time the client checks during the sync, when that replica cannot acknowledge.
        first.call(redis -> redis.configSet("repl-diskless-sync", "yes"));
        first.call(redis -> redis.configSet("repl-diskless-sync-delay", "600"));
        servers.get(2).restartEmpty();
        servers.get(2).call(redis -> redis.replicaof(ReservedPort.HOST, first.getPort()));
        waitUntil(() -> assertThat(first.<String>call(redis -> redis.info("replication")))
                .contains("wait_bgsave"));
        client.lock("other").acquire(TIMEOUT).close();
        assertThat(connect(createSentinelBuilder("first"))
                        .lock("other")
                        .acquire(TIMEOUT)
                        .isValid())
                .isTrue();

        assertThat(readStateField(first, "incarnation")).isEqualTo(incarnation);
        holder.ensureValid();
    }

    @Test
    void aHolderThatReachesTheSuccessorInTimeKeepsItsLock() {
        startGroup(3);
        Duration lease = LEASE.multipliedBy(3);
        LockClient client = connect(createSentinelBuilder("first").lease(lease));
        Lease holder = acquire(client);

        RedisServer second = promoteReplica(2);
        Replication.follow(second, List.of(servers.get(1)));
        sentinel.runCommand("REMOVE first");
        sentinel.monitorWithoutFailover("first", second);

        waitUntil(() -> assertThat(getNodeStatus(client, 1).state()).isEqualTo(NodeState.YOUNG));
        awaitAllVoters(client);
        holder.ensureValid();
        assertThat(connect(createSentinelBuilder("second")).lock(KEY).tryAcquire())
                .isEmpty();
    }

    private void startGroup(int serverCount) {
        servers = closeAfterTest(Replication.startServers(serverCount));
        first = servers.get(0);
        Replication.follow(first, servers.getAll().subList(1, serverCount));
        sentinel = closeAfterTest(Sentinel.start());
        sentinel.monitorWithoutFailover("first", first);
    }

    private RedisServer promoteReplica(int index) {
        Replication.promote(servers.get(index));
        sentinel.monitorWithoutFailover("second", servers.get(index));
        return servers.get(index);
    }

    private Redlock.Builder createSentinelBuilder(String master) {
        return createBuilder(sentinel.getAddress()).sentinelMaster(master);
    }
}
