package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A holds on nodes 1 to 3 only, and B reaches only nodes 3 to 5. Their only common node loses data. */
class NodeDataLossTest extends FaultTest {
    /** Leaves time for the fault and for B's start while A is valid. */
    private static final Duration MEDIUM_LEASE = Duration.ofSeconds(3);

    enum Fault {
        RESTARTS_EMPTY,
        RESTARTS_FROM_AN_OLD_SNAPSHOT,
        IS_FLUSHED,
        LOSES_THE_LOCK_KEY,
        STEPS_ITS_CLOCK_31_SECONDS_AHEAD
    }

    private byte[] oldSnapshot;
    private ClientNetwork networkOfA;

    @ParameterizedTest
    @EnumSource
    void aNewClientWaitsUntilTheLeaseHasExpired(Fault fault) {
        Lease a = acquireOnFirstThreeNodes(fault);
        ClientNetwork networkOfB = fixture.createNetwork().reachOnly(3, 4, 5);

        networkOfA.reachOnly(1, 2);
        injectFault(fault);
        a.ensureValid();

        acquireAfter(a, fixture.connect(networkOfB));
    }

    @ParameterizedTest
    @EnumSource
    void aHolderThatStillReachesTheNodeKeepsItsLock(Fault fault) {
        Lease a = acquireOnFirstThreeNodes(fault);

        injectFault(fault);
        LockClient b = fixture.connect(fixture.createNetwork().reachOnly(3, 4, 5));

        awaitVoters(b, 3);
        assertRetainsLock(a, b, MEDIUM_LEASE.dividedBy(3));
        a.close();
        acquireAfter(a, b);
    }

    private Lease acquireOnFirstThreeNodes(Fault fault) {
        if (fault == Fault.STEPS_ITS_CLOCK_31_SECONDS_AHEAD) {
            fixture.startWithFakeClocks(5, MEDIUM_LEASE);
        } else {
            fixture.start(5, MEDIUM_LEASE);
        }
        oldSnapshot = fixture.getNode(3).createSnapshot();
        networkOfA = fixture.createNetwork().reachOnly(1, 2, 3);
        return acquire(fixture.connect(networkOfA));
    }

    private void injectFault(Fault fault) {
        RedisServer node = fixture.getNode(3);
        switch (fault) {
            case RESTARTS_EMPTY -> node.restartEmpty();
            case RESTARTS_FROM_AN_OLD_SNAPSHOT -> node.restartFrom(oldSnapshot);
            case IS_FLUSHED -> node.flush();
            case LOSES_THE_LOCK_KEY -> node.call(redis -> redis.del(LOCK_KEY));
            case STEPS_ITS_CLOCK_31_SECONDS_AHEAD -> node.stepClock(Duration.ofSeconds(31));
        }
    }

    @Test
    void aClientWithAShorterLeaseWaitsForTheLongerOne() {
        fixture.start(5, Duration.ofSeconds(4));
        networkOfA = fixture.createNetwork();
        LockClient clientOfA = fixture.connect(networkOfA);
        awaitVoters(clientOfA, 5);
        networkOfA.reachOnly(1, 2, 3);
        Lease a = acquire(clientOfA);

        networkOfA.reachOnly(1, 2);
        fixture.getNode(3).restartEmpty();
        a.ensureValid();

        acquireAfter(a, fixture.connect(fixture.createNetwork().reachOnly(3, 4, 5), Duration.ofMillis(500)));
    }

    @Test
    void aHolderKeepsItsLockDuringARollingRestart() {
        fixture.start(5, MEDIUM_LEASE);
        LockClient b = fixture.connect();
        Lease a = acquireOnEveryNode(fixture.connect());

        for (RedisServer node : fixture.getNodes()) {
            node.restartEmpty();
            awaitLockKeyOn(List.of(node));
        }

        assertRetainsLock(a, b, MEDIUM_LEASE.plusSeconds(1));
        a.close();
        acquireAfter(a, b);
    }

    @ParameterizedTest
    @ValueSource(strings = {"volatile-lru", "allkeys-lru"})
    void evictionOnEveryNodeDoesNotFreeTheLock(String policy) {
        fixture.start(3, LONG_LEASE, "--maxmemory", "100mb", "--maxmemory-policy", policy);
        LockClient b = fixture.connect();
        Lease a = acquireOnEveryNode(fixture.connect());

        for (RedisServer node : fixture.getNodes()) {
            node.call(redis -> redis.configSet("maxmemory", "1"));
            waitUntil(() -> assertThat(readLockValue(node)).isNull());
            node.call(redis -> redis.configSet("maxmemory", "100mb"));
        }

        // A node that was out of memory at one heartbeat is up again at the next, a second later.
        assertRetainsLock(a, b, Duration.ofSeconds(2));
        assertThat(b.inspector().store().nodes()).allMatch(node -> policy.equals(node.evictionPolicy()));
    }

    @Test
    void tokensIncreaseAcrossChangingMajoritiesAndWrongClocks() {
        fixture.start(5, LEASE);
        List<ClientNetwork> networks =
                Stream.generate(fixture::createNetwork).limit(3).toList();
        List<LockClient> clients = List.of(
                fixture.connect(networks.get(0)),
                fixture.connectWithClockOffset(networks.get(1), Duration.ofHours(-1)),
                fixture.connectWithClockOffset(networks.get(2), Duration.ofHours(-1)));
        Random random = new Random(1);
        long lastToken = 0;

        for (int round = 0; round < 6; round++) {
            for (ClientNetwork network : networks) {
                network.reachOnly(random.ints(1, 6).distinct().limit(3).toArray());
            }
            for (int grant = 0; grant < 12; grant++) {
                try (Lease lease = acquire(clients.get(random.nextInt(3)))) {
                    assertThat(lease.fencingToken()).isGreaterThan(lastToken);
                    lastToken = lease.fencingToken();
                }
            }
        }
        assertThat(clients.get(1).inspector().store().secondRounds()).isPositive();
    }

    @Test
    void aRestartedNodeIsGivenTheTokenFloor() {
        fixture.start(3, LEASE);

        writeTokenFloor(fixture.getNode(1));
        LockClient a = fixture.connect(fixture.createNetwork().reachOnly(1, 2));
        Lease first = acquire(a);
        first.close();
        a.close();

        fixture.getNode(2).restartEmpty();
        try (LockClient admittingClient = fixture.connect()) {
            awaitAllVoters(admittingClient);
        }

        assertThat(first.fencingToken()).isGreaterThan(HIGH_TOKEN);
        acquireAfter(
                first, fixture.connectWithClockOffset(fixture.createNetwork().reachOnly(2, 3), Duration.ofHours(-1)));
    }
}
