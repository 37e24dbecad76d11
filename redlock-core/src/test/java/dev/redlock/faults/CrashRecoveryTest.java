package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How soon a crashed holder's key is free, however wrong that holder's wall clock was. */
class CrashRecoveryTest extends FaultTest {
    /** Long enough that the scheduling margin cannot hide a second lease. */
    private static final Duration MEASURED_LEASE = Duration.ofSeconds(6);

    @ParameterizedTest
    @CsvSource({"1, PT0S", "3, P1D"})
    void aWaiterGetsTheKeyInAboutOneLease(int nodeCount, Duration clockOffset) {
        fixture.start(nodeCount, MEASURED_LEASE);
        LockClient waiter = fixture.connect();
        Lease crashed = acquireAndCrash(clockOffset);

        assertThat(measureDuration(() -> acquireAfter(crashed, waiter)))
                .isLessThan(MEASURED_LEASE.plus(SCHEDULING_MARGIN));
    }

    @ParameterizedTest
    @CsvSource({"1, P1D", "3, P1D", "3, -P1D"})
    void theKeyIsFreeWithinOneAndAHalfLeasesAlthoughNobodyWaits(int nodeCount, Duration clockOffset) {
        fixture.start(nodeCount, MEASURED_LEASE);
        LockClient laterCaller = fixture.connect();
        Lease crashed = acquireAndCrash(clockOffset);

        assertThat(measureDuration(this::awaitEmptyLockTables))
                .isLessThan(MEASURED_LEASE.multipliedBy(3).dividedBy(2).plus(SCHEDULING_MARGIN.dividedBy(2)));

        assertThat(crashed.isValid()).isFalse();
        assertThat(laterCaller.lock(KEY).acquire(Duration.ZERO).fencingToken()).isGreaterThan(crashed.fencingToken());
    }

    @ParameterizedTest
    @CsvSource({"1, PT10S, P1D", "1, PT2S, PT0S", "3, PT2S, P1D"})
    void aProcessThatStartsAloneAndTriesOnceGetsTheKey(int nodeCount, Duration lease, Duration clockOffset) {
        fixture.start(nodeCount, lease);
        Lease crashed = acquireAndCrash(clockOffset);
        awaitLockKeyExpiry();

        Lease next = fixture.connect().lock(KEY).acquire(Duration.ZERO);

        assertThat(next.fencingToken()).isGreaterThan(crashed.fencingToken());
    }

    @Test
    void aLiveHolderDoesNotDelayAnotherClientsStart() {
        fixture.start(1, MEASURED_LEASE);
        LockClient holder = fixture.connect();
        Lease held = acquire(holder);

        // The starts cover the whole renewal interval.
        assertRemainsTrue(MEASURED_LEASE.dividedBy(2), () -> {
            assertThat(measureDuration(() -> fixture.connect().close())).isLessThan(MEASURED_LEASE.dividedBy(2));
            return held.isValid();
        });
    }

    @Test
    void aLockKeyWithoutARecordIsDeleted() {
        fixture.start(1, LONG_LEASE);
        LockClient client = fixture.connect();
        Lease released = acquire(client);
        String owner = readLockValue(fixture.getNode(1));
        released.close();

        // A snapshot or a backward step of the node's clock can leave such a key with any TTL.
        fixture.getNode(1).call(redis -> redis.set(LOCK_KEY, owner));

        acquireAfter(released, fixture.connect());
    }

    private Lease acquireAndCrash(Duration clockOffset) {
        ClientNetwork network = fixture.createNetwork();
        Lease lease = acquireOnEveryNode(fixture.connectWithClockOffset(network, clockOffset));
        network.cut();
        return lease;
    }
}
