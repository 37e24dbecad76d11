package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import dev.redlock.NamedLock;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code holdAtLeast} through restarts, crashes and failed attempts. */
class ReservationTest extends FaultTest {
    private static final Duration HOUR = Duration.ofHours(1);

    /** Longer than the 1.5 leases in which a record without a reservation is purged. */
    private static final Duration OBSERVATION_TIME = LEASE.multipliedBy(2);

    @Test
    void aReservationSurvivesARollingRestart() {
        fixture.start(3, LEASE);
        LockClient observer = fixture.connect();
        reserveAndClose(fixture.connect());

        for (RedisServer node : fixture.getNodes()) {
            node.restartEmpty();
            awaitAdmission(node, observer);
        }

        observer.close();
        assertRemainsReserved(fixture.connect());
    }

    @Test
    void aReservationSurvivesARollingRestartWithOnlyShortLivedClients() {
        fixture.start(3, LEASE);
        reserveAndClose(fixture.connect());

        for (RedisServer node : fixture.getNodes()) {
            node.restartEmpty();
            try (LockClient client = fixture.connect()) {
                awaitAdmission(node, client);
            }
        }

        assertRemainsReserved(fixture.connect());
    }

    @Test
    void aReservationSurvivesTheRestartOfAnOnlyNodeThatPersistsItsData() {
        fixture.start(1, LEASE);
        reserveAndClose(fixture.connect());

        fixture.getNode(1).restartFrom(fixture.getNode(1).createSnapshot());

        assertRemainsReserved(fixture.connect());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aReservationSurvivesACrashInsideANestedLock(int nodeCount) {
        fixture.start(nodeCount, LEASE);
        ClientNetwork network = fixture.createNetwork();
        NamedLock lock = fixture.connect(network).lock(KEY).reentrant();
        lock.acquire(TIMEOUT);
        lock.holdAtLeast(HOUR).acquire(TIMEOUT);

        network.cut();

        assertRemainsReserved(fixture.connect());
    }

    @ParameterizedTest
    @ValueSource(strings = {"P1D", "-P1D"})
    void aCrashedHoldersReservationEndsOnTimeDespiteItsClock(Duration clockOffset) {
        fixture.start(3, LEASE);
        Duration reservation = LEASE.multipliedBy(3);
        ClientNetwork network = fixture.createNetwork();
        NamedLock lock = fixture.connectWithClockOffset(network, clockOffset).lock(KEY);
        LockClient successor = fixture.connect();

        Duration elapsed = measureDuration(() -> {
            Lease crashed = lock.holdAtLeast(reservation).acquire(TIMEOUT);
            network.cut();
            acquireAfter(crashed, successor);
        });

        assertThat(elapsed).isBetween(reservation, reservation.plus(SCHEDULING_MARGIN));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void anAttemptWhoseRepliesAreLostLeavesNoReservation(int nodeCount) {
        fixture.start(nodeCount, LEASE);
        ClientNetwork network = fixture.createNetwork();

        assertFailsWithoutReservation(fixture.connectWithGrantFilter(network, index -> {
            network.proxies().get(index).cut();
            return false;
        }));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aStallBetweenTheGrantAndTheReservationLeavesNoReservation(int nodeCount) {
        // With this lease, the reservation is normally the first request after the grant, and waits in the node's
        // socket.
        fixture.start(nodeCount, DEFAULT_LEASE);

        assertFailsWithoutReservation(fixture.connectWithGrantFilter(fixture.createNetwork(), index -> {
            fixture.getNodes().get(index).freeze();
            return true;
        }));
    }

    @Test
    void anAttemptThatIsGrantedOnlyByAMinorityLeavesNoReservation() {
        fixture.start(3, LONG_LEASE);
        setNxPx(LOCK_KEY, LONG_LEASE, fixture.getNodes().subList(0, 2));

        assertThat(fixture.connect().lock(KEY).holdAtLeast(HOUR).tryAcquire()).isEmpty();

        waitUntil(() -> assertThat(readLockTableKeys(fixture.getNode(3))).isEmpty());
    }

    /** Stalled nodes resume only after the client has closed, so it cannot withdraw anything. */
    private void assertFailsWithoutReservation(LockClient client) {
        assertThatThrownBy(client.lock(KEY).holdAtLeast(HOUR)::tryAcquire).isInstanceOf(LockUnavailableException.class);
        client.close();
        fixture.getNodes().forEach(RedisServer::thaw);

        Duration lease = fixture.getLease();
        Duration elapsed = measureDuration(
                () -> fixture.connect().lock(KEY).acquire(lease.multipliedBy(2).plus(SCHEDULING_MARGIN)));

        assertThat(elapsed).isLessThan(lease.multipliedBy(3).dividedBy(2).plus(SCHEDULING_MARGIN));
    }

    private static void reserveAndClose(LockClient client) {
        try (client) {
            client.lock(KEY).holdAtLeast(HOUR).acquire(TIMEOUT).close();
        }
    }

    private static void assertRemainsReserved(LockClient client) {
        assertThatThrownBy(() -> client.lock(KEY).acquire(OBSERVATION_TIME)).isInstanceOf(LockBusyException.class);
    }
}
