package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.ReleasedVersion;
import dev.redlock.testbed.TestConcurrency.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** A client of version 0.1.0 and a current one share servers. */
@ParameterizedClass
@ValueSource(ints = {1, 3})
class RollingUpgradeTest extends FaultTest {
    private static final Duration HOUR = Duration.ofHours(1);

    private final int nodeCount;

    RollingUpgradeTest(int nodeCount) {
        this.nodeCount = nodeCount;
    }

    @Test
    void theVersionsExcludeEachOtherAndTokensIncreaseInBothDirections() {
        fixture.startEmpty(nodeCount, LEASE);
        ReleasedVersion.Client released = connectReleased(fixture.getAddresses());
        fixture.getNodes().forEach(FaultTest::writeTokenFloor);
        ReleasedVersion.Lease first = released.lock(KEY).acquire(TIMEOUT);
        LockClient current = fixture.connect();

        assertBusy(() -> current.lock(KEY).acquire(LEASE.multipliedBy(2)));
        assertThat(first.isValid()).isTrue();
        first.close();
        Lease second = acquire(current);

        assertBusy(() -> released.lock(KEY).acquire(LEASE.multipliedBy(2)));
        second.ensureValid();
        second.close();
        ReleasedVersion.Lease third = released.lock(KEY).acquire(TIMEOUT);

        assertThat(List.of(HIGH_TOKEN, first.fencingToken(), second.fencingToken(), third.fencingToken()))
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void readersOfBothVersionsShareAKeyAndExcludeWriters() {
        fixture.start(nodeCount, LEASE);
        LockClient current = fixture.connect();
        ReleasedVersion.Client released = connectReleased(fixture.getAddresses());

        Lease currentReader = current.lock(KEY).shared().acquire(TIMEOUT);
        assertThat(released.lock(KEY).tryAcquire()).isEmpty();
        ReleasedVersion.Lease releasedReader = released.lock(KEY).shared().acquire(TIMEOUT);
        currentReader.close();
        assertBusy(() -> current.lock(KEY).acquire(LEASE.multipliedBy(2)));

        assertThat(releasedReader.isValid()).isTrue();
        releasedReader.close();
        acquire(current).close();
        awaitEmptyLockTables();
    }

    @Test
    void eachVersionRespectsTheOthersReservationsUntilTheyEnd() {
        fixture.start(nodeCount, LEASE);
        LockClient current = fixture.connect();
        ReleasedVersion.Client released = connectReleased(fixture.getAddresses());
        Duration reservation = LEASE.multipliedBy(3);

        Task<Duration> releasedWait = runInThread(() -> measureDuration(() -> {
            current.lock("current").holdAtLeast(reservation).acquire(TIMEOUT).close();
            released.lock("current").acquire(TIMEOUT);
        }));
        Duration currentWait = measureDuration(() -> {
            released.lock("released").holdAtLeast(reservation).acquire(TIMEOUT).close();
            current.lock("released").acquire(TIMEOUT);
        });

        assertThat(List.of(currentWait, releasedWait.result()))
                .allSatisfy(wait -> assertThat(wait)
                        .isBetween(reservation, reservation.plus(LEASE).plus(SCHEDULING_MARGIN)));
    }

    @Test
    void theStateThatTheReleasedVersionLeftOpensWhole() {
        fixture.startEmpty(nodeCount, LEASE);
        ClientNetwork network = fixture.createNetwork();
        ReleasedVersion.Client released = connectReleased(network.getProxyAddresses());
        fixture.getNodes().forEach(FaultTest::writeTokenFloor);
        released.lock("closed").holdAtLeast(HOUR).acquire(TIMEOUT).close();
        released.lock("open").holdAtLeast(HOUR).acquire(TIMEOUT);
        ReleasedVersion.Lease crashed = released.lock(KEY).acquire(TIMEOUT);
        network.cut();

        LockClient current = fixture.connect();

        assertThat(acquire(current).fencingToken()).isGreaterThan(crashed.fencingToken());
        assertThat(crashed.isValid()).isFalse();
        Future<Lease> closedWaiter = current.lock("closed").acquireAsync(TIMEOUT);
        assertBusy(() -> current.lock("open").acquire(LEASE.multipliedBy(2)));
        assertThat(closedWaiter).isNotDone();
    }

    @Test
    void bothVersionsRecoverFromARestartOfEveryNode() {
        fixture.start(nodeCount, LEASE);
        ReleasedVersion.Client released = connectReleased(fixture.getAddresses());
        ClientNetwork network = fixture.createNetwork();
        LockClient current = fixture.connect(network);
        released.lock(KEY).acquire(TIMEOUT).close();
        Lease held = acquire(current);

        network.cut();
        fixture.getNodes().forEach(RedisServer::restartEmpty);
        ReleasedVersion.Lease next = released.lock(KEY).acquire(TIMEOUT);

        assertThat(held.isValid()).isFalse();
        network.heal();
        awaitAllVoters(current);
        assertThat(current.lock(KEY).tryAcquire()).isEmpty();
        next.close();
        assertThat(acquire(current).fencingToken()).isGreaterThan(next.fencingToken());
    }

    @Test
    void aStepOfTheNodesClocksDoesNotShortenTheReleasedVersionsLongerLease() {
        fixture.startWithFakeClocks(nodeCount, LEASE);
        ClientNetwork network = fixture.createNetwork();
        ReleasedVersion.Client released =
                closeAfterTest(ReleasedVersion.connectToRedis(network.getProxyAddresses(), LEASE.multipliedBy(3)));
        LockClient current = fixture.connect();
        ReleasedVersion.Lease held = released.lock(KEY).acquire(TIMEOUT);

        network.cut();
        fixture.getNodes().forEach(node -> node.stepClock(HOUR));

        assertThat(acquire(current).fencingToken()).isGreaterThan(held.fencingToken());
        assertThat(held.isValid()).isFalse();
    }

    @Test
    void theNodeCountCannotChangeUntilTheReleasedClientsHaveStopped() {
        fixture.startEmpty(nodeCount + 2, LEASE);
        ReleasedVersion.Client released = connectReleased(fixture.getAddresses().subList(0, nodeCount));
        ReleasedVersion.Lease held = released.lock(KEY).acquire(TIMEOUT);
        // Its registration, with the same lease and node count, must not hide the released client.
        fixture.connect(fixture.getAddresses().subList(0, nodeCount), LEASE);

        assertStartupFails(createBuilder(fixture.getAddresses()), "0.1.0");

        assertThat(held.isValid()).isTrue();
        released.close();
        assertThat(acquire(fixture.connect()).fencingToken()).isGreaterThan(held.fencingToken());
    }

    private ReleasedVersion.Client connectReleased(List<String> addresses) {
        return closeAfterTest(ReleasedVersion.connectToRedis(addresses, LEASE));
    }

    /** The two versions' exceptions are different classes with the same name. */
    private static void assertBusy(Runnable acquisition) {
        assertThatThrownBy(acquisition::run)
                .extracting(exception -> exception.getClass().getName())
                .isEqualTo(LockBusyException.class.getName());
    }
}
