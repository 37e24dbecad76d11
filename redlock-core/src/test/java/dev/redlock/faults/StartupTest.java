package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.TestConcurrency.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Start-up with new servers, unreachable servers and invalid settings. */
class StartupTest extends FaultTest {

    @Test
    void clientsThatStartTogetherOnNewServersCanAllLockWhenBuildReturns() {
        fixture.startEmpty(5, LEASE);
        for (int round = 0; round < 3; round++) {
            CyclicBarrier barrier = new CyclicBarrier(6);
            List<Task<LockClient>> tasks = new ArrayList<>();
            for (int i = 0; i < barrier.getParties(); i++) {
                String key = "key" + i;
                tasks.add(runInThread(() -> {
                    barrier.await();
                    LockClient client = fixture.connect();
                    client.lock(key).tryAcquire().orElseThrow().close();
                    awaitVoters(client, 5);
                    return client;
                }));
            }
            tasks.forEach(task -> task.result().close());
            fixture.getNodes().forEach(RedisServer::flush);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void onlyTheFirstStartOnNewServersWaitsOneLease(int nodeCount) {
        fixture.startEmpty(nodeCount, DEFAULT_LEASE);
        Redlock.Builder defaults = Redlock.builder().nodes(fixture.getAddresses());
        Runnable startAndLock =
                () -> connect(defaults).lock(KEY).acquire(Duration.ZERO).close();

        assertThat(measureDuration(startAndLock))
                .isBetween(DEFAULT_LEASE, DEFAULT_LEASE.plus(SCHEDULING_MARGIN.multipliedBy(2)));
        assertThat(measureDuration(startAndLock)).isLessThan(DEFAULT_LEASE.dividedBy(2));
    }

    @Test
    void aCallOnAClientThatIsNotReadyWaitsForTheRecovery() {
        fixture.startEmpty(1, LEASE);

        Duration elapsed = measureDuration(() ->
                acquire(closeAfterTest(createBuilder(fixture.getAddresses()).buildWithoutWaiting())));

        assertThat(elapsed).isGreaterThan(LEASE);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void skipRecoveryWaitAlsoAppliesToARestart(int nodeCount) {
        // A client that waited for this lease would exceed the test's timeout.
        fixture.startEmpty(nodeCount, LONG_LEASE);
        LockClient client =
                connect(createBuilder(fixture.getAddresses()).lease(LONG_LEASE).skipRecoveryWait(true));
        Lease first = client.lock(KEY).acquire(Duration.ZERO);
        first.close();

        fixture.getNodes().forEach(RedisServer::restartEmpty);

        acquireAfter(first, client);
    }

    @Test
    void aDeadAndAFrozenNodeDoNotStopTheStartAndJoinLater() {
        fixture.startEmpty(5, LEASE);
        fixture.getNode(4).kill();
        fixture.getNode(5).freeze();

        LockClient client = fixture.connect();
        assertThat(client.lock(KEY).tryAcquire()).isPresent();

        fixture.getNode(4).restartEmpty();
        fixture.getNode(5).thaw();
        awaitVoters(client, 5);
    }

    @Test
    void aClientStartsWithEveryNodeDown() {
        fixture.start(3, LEASE);
        fixture.getNodes().forEach(RedisServer::kill);

        LockClient client = fixture.connect();
        assertThat(client.inspector().store().available()).isFalse();
        assertThatThrownBy(() -> client.lock(KEY).tryAcquire())
                .isInstanceOf(LockUnavailableException.class)
                .hasMessageContaining(fixture.getNode(1).getAddress() + ": Connection refused");

        fixture.getNodes().forEach(RedisServer::restartEmpty);
        acquire(client).ensureValid();
    }

    @Test
    void aServerListedUnderTwoNamesIsRefused() {
        fixture.startEmpty(2, LEASE);
        String alias = fixture.createNetwork().getProxyAddresses().get(0);
        List<String> list =
                List.of(fixture.getNode(1).getAddress(), fixture.getNode(2).getAddress(), "redis://" + alias + "/1");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> fixture.connect(list, LEASE))
                .withMessageContainingAll(
                        fixture.getNode(1).getAddress(), alias, "same Redis server", "List each server once");
    }

    @Test
    void aDuplicateAddressThatBecomesReachableLaterGetsNoVote() {
        fixture.startEmpty(2, LEASE);
        ClientNetwork late = fixture.createNetwork().reachOnly();
        LockClient client = fixture.connect(
                List.of(
                        fixture.getNode(1).getAddress(),
                        fixture.getNode(2).getAddress(),
                        late.getProxyAddresses().get(0)),
                LEASE);

        fixture.getNode(2).kill();
        late.heal();

        waitUntil(() -> assertThat(getNodeStatus(client, 3).problem()).contains("same Redis server"));
        assertThatThrownBy(() -> client.lock(KEY).tryAcquire()).isInstanceOf(LockUnavailableException.class);
    }

    @Test
    void anotherPrefixOrDatabaseIsAnotherSetOfLocks() {
        fixture.start(1, LONG_LEASE);
        acquire(fixture.connect());

        LockClient prefixed = closeAfterTest(Redlock.builder()
                .nodes(fixture.getAddresses())
                .keyPrefix("shop*[é]:")
                .skipRecoveryWait(true)
                .build());
        LockClient inDatabase3 =
                fixture.connect(List.of(" REDIS://" + fixture.getNode(1).getAddress() + "/3 "), LEASE);

        assertThat(prefixed.lock(KEY).tryAcquire()).isPresent();
        assertThat(inDatabase3.lock(KEY).tryAcquire()).isPresent();
        assertThat(fixture.getNode(1).<Boolean>call(redis -> redis.exists("shop*[é]:" + KEY)))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"PT0S", "PT-10S", "PT0.01S", "P30D", "P999999999D"})
    void aLeaseOutsideTheSupportedRangeIsRefused(Duration lease) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Redlock.builder().lease(lease))
                .withMessageContainingAll("between 100ms and 1h", "10s");
    }

    @Test
    void aClientWithoutNodesIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Redlock.builder().build())
                .withMessageContainingAll("No Redis nodes", "redis://a:6379");
    }
}
