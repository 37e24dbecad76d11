package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.fixture.ContentionWorkload;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rolling deploys that change the node list. A list is written as its node numbers: "124" is nodes 1, 2 and 4. */
class NodeListChangeTest extends FaultTest {
    private static final String RESERVED_KEY = "reserved";

    /** The last column names nodes that the new list can lose only once the change has completed. */
    @ParameterizedTest(name = "from {0} to {1}")
    @CsvSource({"123, 124, 1", "1, 123, 1", "123, 12345, 12", "12345, 123, 1"})
    void aRollingDeployKeepsExclusionLeasesTokensAndReservations(String oldList, String newList, String spareNodes) {
        startWithList(oldList);
        selectNodes(oldList).forEach(FaultTest::writeTokenFloor);
        ContentionWorkload workload = closeAfterTest(new ContentionWorkload());
        LockClient firstOld = workload.addClient(connectToList(oldList));
        LockClient lastOld = workload.addClient(connectToList(oldList));
        firstOld.lock(RESERVED_KEY)
                .holdAtLeast(Duration.ofHours(1))
                .acquire(TIMEOUT)
                .close();
        Lease oldLease = acquire(lastOld);

        LockClient firstNew = workload.addClient(connectToList(newList));
        Lease newLease = firstNew.lock("new").acquire(TIMEOUT);
        awaitChangeWarning(firstNew);
        awaitChangeWarning(lastOld);
        workload.awaitProgress();
        workload.stopClient(firstOld);
        LockClient lastNew = workload.addClient(connectToList(newList));
        assertRetainsLock(oldLease, lastNew, LEASE.multipliedBy(2));
        assertThat(lastOld.lock("new").tryAcquire()).isEmpty();
        assertThat(getWarnings(firstNew)).isNotEmpty();
        workload.awaitProgress();

        workload.stopClient(lastOld);
        acquireAfter(oldLease, lastNew).close();
        awaitNoWarnings(firstNew);
        awaitNoWarnings(lastNew);
        newLease.ensureValid();
        assertThat(workload.getUnavailableCount()).isZero();

        selectNodes(spareNodes).forEach(RedisServer::kill);
        workload.awaitProgress();
        newLease.ensureValid();
        workload.close();
        LockClient later = connectToList(newList);
        assertThat(later.lock(RESERVED_KEY).tryAcquire()).isEmpty();
        assertThat(later.lock("unused").acquire(TIMEOUT).fencingToken()).isGreaterThan(HIGH_TOKEN);
    }

    @ParameterizedTest(name = "from {0} to {2}")
    @CsvSource({"123, 13, 124, 24", "1, 1, 123, 23", "123, 12, 12345, 345", "12345, 145, 123, 23"})
    void disjointMajoritiesOfTheTwoListsDoNotBothGrant(
            String oldList, String oldReach, String newList, String newReach) {
        startWithList(oldList);
        ClientNetwork oldNetwork = fixture.createNetwork(selectNodes(oldList));
        ClientNetwork newNetwork = fixture.createNetwork(selectNodes(newList));
        LockClient oldClient = fixture.connect(oldNetwork);
        LockClient newClient = fixture.connect(newNetwork);
        awaitAllVoters(newClient);
        oldNetwork.reachOnly(findPositions(oldList, oldReach));
        newNetwork.reachOnly(findPositions(newList, newReach));
        Lease held = acquire(oldClient);

        // Longer than it takes to suspend and retire a list that is silent on every node that the new client reaches.
        assertRetainsLock(held, newClient, Duration.ofSeconds(6).plus(LEASE.multipliedBy(2)));

        newNetwork.heal();
        oldNetwork.heal();
        acquireAfterLossOrClose(held, newClient, LEASE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"P365D", "-P365D"})
    void aCrashedClientWithAWrongClockDoesNotBlockTheChange(Duration clockOffset) {
        startWithList("123");
        ClientNetwork oldNetwork = fixture.createNetwork(selectNodes("123"));
        LockClient oldClient = fixture.connectWithClockOffset(oldNetwork, clockOffset);
        Lease crashed = acquire(oldClient);
        oldNetwork.cut();

        LockClient newClient = connectToList("12345");
        awaitChangeWarning(newClient);
        Lease next = acquireAfter(crashed, newClient);
        awaitNoWarnings(newClient);

        // A client of the retired list that returns is the later one.
        oldNetwork.heal();
        awaitChangeWarning(oldClient);
        assertRetainsLock(next, oldClient, LEASE);
    }

    @ParameterizedTest(name = "from {0} to {1}")
    @CsvSource({"123, 145", "123, 1", "12345, 12"})
    void aListWithoutASafeQuorumIsRefusedAtStartupAndDoesNotHinderOthers(String oldList, String newList) {
        startWithList(oldList);
        LockClient oldClient = connectToList(oldList);
        awaitAllVoters(oldClient);
        Lease held = acquire(oldClient);

        assertStartupFails(createBuilder(selectAddresses(newList)), formatList(oldList), formatList(newList));

        LockClient later = connectToList(oldList);
        assertThat(later.lock("other").tryAcquire()).isPresent();
        held.ensureValid();
        awaitNoWarnings(oldClient);
    }

    @Test
    void aListWithoutASafeQuorumIsRefusedWhenItsSharedNodeBecomesReachable() {
        startWithList("123");
        LockClient oldClient = connectToList("123");
        ClientNetwork network = fixture.createNetwork(selectNodes("145")).reachOnly(2, 3);
        LockClient newClient = fixture.connect(network);
        Lease unsafe = acquire(newClient);

        network.heal();

        waitUntil(() -> assertThat(getWarnings(newClient)).isNotEmpty());
        assertUnavailable(newClient, formatList("123"), formatList("145"));
        assertThat(unsafe.isValid()).isFalse();
        assertThat(newClient.inspector().store().available()).isFalse();
        acquire(oldClient).ensureValid();
    }

    @Test
    void clientsThatStartedWithoutACommonNodeExcludeEachOtherOnceTheyShareOne() {
        startWithList("1");
        LockClient oneNodeClient = connectToList("1");
        ClientNetwork network = fixture.createNetwork(selectNodes("123")).reachOnly(2, 3);
        LockClient threeNodeClient = fixture.connect(network);
        // No node has heard from both clients yet, so nothing can prevent these two grants.
        Lease earlier = acquire(oneNodeClient);
        Lease later = acquire(threeNodeClient);

        network.heal();

        awaitAllVoters(threeNodeClient);
        assertThat(later.isValid()).isFalse();
        assertRetainsLock(earlier, threeNodeClient, LEASE);
        ContentionWorkload workload = closeAfterTest(new ContentionWorkload());
        workload.addClient(oneNodeClient);
        workload.addClient(threeNodeClient);
        workload.awaitProgress();
    }

    @Test
    void aListIsStillRespectedAfterItsNodeRestartsWithItsData() {
        startWithList("1");
        ClientNetwork oldNetwork = fixture.createNetwork(selectNodes("1"));
        LockClient oldClient = fixture.connect(oldNetwork);
        oldNetwork.cut();
        fixture.getNode(1).restartFrom(fixture.getNode(1).createSnapshot());
        // Under another name, and with a new run id, only the registration identifies node 1.
        ClientNetwork newNetwork = fixture.createNetwork(selectNodes("123"));
        LockClient newClient = fixture.connect(newNetwork.getProxyAddresses(), LEASE);

        newNetwork.reachOnly(2, 3);
        oldNetwork.heal();

        assertRetainsLock(acquire(oldClient), newClient, LEASE);
    }

    @Test
    void aDeployThatIsRolledBackByKillingItsClientsCompletes() {
        startWithList("1");
        LockClient oldClient = connectToList("1");
        ClientNetwork newNetwork = fixture.createNetwork(selectNodes("123"));
        Lease crashed = acquire(fixture.connect(newNetwork));
        awaitChangeWarning(oldClient);

        newNetwork.cut();

        acquireAfter(crashed, oldClient);
        awaitNoWarnings(oldClient);
    }

    @Test
    void threeNodesBecomeOneAfterACleanStop() {
        startWithList("123");
        selectNodes("123").forEach(FaultTest::writeTokenFloor);
        Lease before;
        try (LockClient oldClient = connectToList("123")) {
            before = acquire(oldClient);
        }
        selectNodes("23").forEach(RedisServer::kill);

        LockClient newClient = connectToList("1");

        acquireAfter(before, newClient);
        awaitNoWarnings(newClient);
    }

    @Test
    void theSameServersUnderOtherNamesKeepTheirAvailability() {
        fixture.start(3, LEASE);
        LockClient direct = fixture.connect();
        LockClient aliased = fixture.connect(fixture.createNetwork().getProxyAddresses(), LEASE);
        awaitAllVoters(aliased);
        awaitNoWarnings(aliased);

        fixture.getNode(1).kill();

        assertRetainsLock(acquire(aliased), direct, LEASE);
    }

    private void startWithList(String list) {
        fixture.startEmpty(5, LEASE);
        fixture.bootstrap(selectAddresses(list));
    }

    private LockClient connectToList(String list) {
        return fixture.connect(selectAddresses(list), LEASE);
    }

    private List<RedisServer> selectNodes(String list) {
        return list.chars().mapToObj(digit -> fixture.getNode(digit - '0')).toList();
    }

    private List<String> selectAddresses(String list) {
        return selectNodes(list).stream().map(RedisServer::getAddress).toList();
    }

    private String formatList(String list) {
        return selectAddresses(list).stream().sorted().toList().toString();
    }

    private static int[] findPositions(String list, String nodes) {
        return nodes.chars().map(digit -> list.indexOf(digit) + 1).toArray();
    }

    private static List<String> getWarnings(LockClient client) {
        return client.inspector().store().warnings();
    }

    private static void awaitChangeWarning(LockClient client) {
        waitUntil(() -> assertThat(getWarnings(client)).anyMatch(warning -> warning.contains("node list is changing")));
    }
}
