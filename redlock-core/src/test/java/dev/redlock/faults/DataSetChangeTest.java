package dev.redlock.faults;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.fixture.ContentionWorkload;
import dev.redlock.testbed.FaultProxy;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import dev.redlock.testbed.Replication;
import dev.redlock.testbed.ReservedPort;
import dev.redlock.testbed.SwitchingProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The data set behind an address changes while the connections to it stay open. */
class DataSetChangeTest extends FaultTest {

    @ParameterizedTest
    @CsvSource({"1, PT10S", "3, PT2S"})
    void aProxyFailsOverToAReplicaThatMissedTheLastGrant(int nodeCount, Duration lease) {
        fixture.startEmpty(nodeCount, lease, "--repl-diskless-sync-delay", "0");
        List<RedisServer> replicas =
                closeAfterTest(Replication.startServers(nodeCount)).getAll();
        List<SwitchingProxy> proxies = new ArrayList<>();
        for (int index = 0; index < nodeCount; index++) {
            Replication.follow(fixture.getNodes().get(index), List.of(replicas.get(index)));
            proxies.add(closeAfterTest(SwitchingProxy.to(fixture.getNodes().get(index))));
        }
        List<String> endpoints =
                proxies.stream().map(SwitchingProxy::getAddress).toList();
        fixture.bootstrap(endpoints);
        LockClient a = fixture.connect(endpoints, lease);
        LockClient b = fixture.connect(endpoints, lease);
        replicas.forEach(replica -> awaitAdmission(replica, a, b));
        replicas.forEach(Replication::promote);
        Lease held = acquire(a);

        for (int index = 0; index < nodeCount; index++) {
            proxies.get(index).switchTo(replicas.get(index));
        }

        Lease next = acquireAfterLossOrClose(held, b, lease);
        assertAllCanLock(next, fixture.connect(endpoints, lease), a, b);
    }

    @Test
    void aProxyFailsBackToAPrimaryThatKeptItsRunIdAndItsState() {
        fixture.startEmpty(2, LEASE);
        RedisServer first = fixture.getNode(1);
        SwitchingProxy proxy = closeAfterTest(SwitchingProxy.to(first));
        List<String> endpoint = List.of(proxy.getAddress());
        fixture.bootstrap(endpoint);
        ClientNetwork networkOfA = new ClientNetwork(endpoint, List.of(closeAfterTest(FaultProxy.to(proxy.getPort()))));
        ClientNetwork networkOfB = new ClientNetwork(endpoint, List.of(closeAfterTest(FaultProxy.to(proxy.getPort()))));
        LockClient a = fixture.connect(networkOfA);
        LockClient b = fixture.connect(networkOfB);

        // B sees nothing of the failover, and the demoted primary never syncs.
        networkOfB.cut();
        int unusedPort = closeAfterTest(ReservedPort.reserve()).getNumber();
        first.call(redis -> redis.replicaof(ReservedPort.HOST, unusedPort));
        proxy.switchTo(fixture.getNode(2));
        Lease held = acquire(a);
        networkOfA.cut();
        Replication.promote(first);
        proxy.switchTo(first);
        networkOfB.heal();

        Lease next = acquireAfter(held, b);
        networkOfA.heal();
        assertAllCanLock(next, a, b);
    }

    @Test
    void aProxyFailsOverAndBackUnderContention() {
        RedisServers servers = closeAfterTest(Replication.startServers(2));
        SwitchingProxy proxy = closeAfterTest(SwitchingProxy.to(servers.get(0)));
        ContentionWorkload workload = closeAfterTest(new ContentionWorkload());
        LockClient a = workload.addClient(createBuilder(proxy.getAddress()).build());
        LockClient b = workload.addClient(createBuilder(proxy.getAddress()).build());

        for (int primaryIndex : new int[] {0, 1}) {
            RedisServer replica = servers.get(1 - primaryIndex);
            Replication.follow(servers.get(primaryIndex), List.of(replica));
            Replication.promote(replica);
            Lease held = acquire(a);

            proxy.switchTo(replica);

            acquireAfterLossOrClose(held, b, LEASE).close();
            workload.awaitProgress();
        }
    }

    @Test
    void aProxySwitchesToAServerThatVotesForOtherClients() {
        fixture.startEmpty(2, LEASE);
        SwitchingProxy proxy = closeAfterTest(SwitchingProxy.to(fixture.getNode(2)));
        List<String> endpoint = List.of(proxy.getAddress());
        fixture.bootstrap(endpoint);
        proxy.switchTo(fixture.getNode(1));
        fixture.bootstrap(endpoint);
        LockClient b = fixture.connect(endpoint, LEASE);
        Lease held = acquire(fixture.connect(endpoint, LEASE));

        proxy.switchTo(fixture.getNode(2));

        acquireAfterLossOrClose(held, b, LEASE);
    }

    @ParameterizedTest
    @CsvSource({"1, false", "1, true", "3, true"})
    void theDatabaseIsSwappedAndSwappedBack(int nodeCount, boolean otherDatabaseVotes) {
        startWithSecondDatabase(nodeCount, otherDatabaseVotes);
        LockClient a = fixture.connect();
        LockClient b = fixture.connect();
        Lease first = acquireOnEveryNode(a);

        swapDatabases();
        Lease second = acquireAfterLossOrClose(first, b, LEASE);
        swapDatabases();
        Lease third = acquireAfterLossOrClose(second, a, LEASE);

        assertAllCanLock(third, fixture.connect(), b);
    }

    @Test
    void aNewClientDoesNotTrustAVotingStateFromAnotherDatabase() {
        startWithSecondDatabase(1, true);
        ClientNetwork networkOfA = fixture.createNetwork();
        Lease held = acquire(fixture.connect(networkOfA));

        networkOfA.cut();
        swapDatabases();

        acquireAfter(held, fixture.connect());
    }

    private void startWithSecondDatabase(int nodeCount, boolean voting) {
        fixture.start(nodeCount, LEASE);
        if (voting) {
            fixture.bootstrap(fixture.getAddresses().stream()
                    .map(address -> "redis://" + address + "/1")
                    .toList());
        }
    }

    private void swapDatabases() {
        fixture.getNodes().forEach(node -> node.call(redis -> redis.swapDB(0, 1)));
    }

    private static void assertAllCanLock(Lease holder, LockClient... clients) {
        Lease previous = holder;
        for (LockClient client : clients) {
            previous.close();
            previous = acquireAfter(previous, client);
        }
    }
}
