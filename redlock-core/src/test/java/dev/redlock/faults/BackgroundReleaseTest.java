package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.NamedLock;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackgroundReleaseTest extends FaultTest {
    private static final Duration ROUND_TRIP = Duration.ofMillis(300);

    private LockClient connectDistantClient() {
        ClientNetwork network = fixture.createNetwork();
        network.proxies().forEach(proxy -> proxy.setDelay(ROUND_TRIP));
        LockClient client = fixture.connect(network);
        awaitAllVoters(client);
        return client;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void nearbyCallerIsNotRefusedByAReleaseInFlight(int nodeCount) {
        fixture.start(nodeCount, DEFAULT_LEASE);
        NamedLock distant = connectDistantClient().lock(KEY).releaseInBackground();
        NamedLock nearby = fixture.connect().lock(KEY);
        int inFlightCount = 0;

        for (Duration wait : new Duration[] {Duration.ZERO, Duration.ofMillis(1), Duration.ofMillis(50)}) {
            Lease first = distant.acquire(TIMEOUT);
            first.close();
            inFlightCount += readLockValue(fixture.getNode(1)) != null ? 1 : 0;

            try (Lease second = nearby.acquire(wait)) {
                assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
            }
        }
        assertThat(inFlightCount)
                .as("closes that returned before the release arrived")
                .isPositive();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void callerIsNotRefusedByAnEarlierLocalCallersRefusal(boolean earlierCallerWaits) {
        fixture.start(1, DEFAULT_LEASE);
        Lease holder = connectDistantClient().lock(KEY).releaseInBackground().acquire(TIMEOUT);
        NamedLock reader = fixture.connect().lock(KEY).shared();
        var earlier = reader.acquireAsync(earlierCallerWaits ? TIMEOUT : Duration.ZERO);
        // The earlier caller's last attempt then falls between the close and the arrival of its release.
        assertRemainsTrue(ROUND_TRIP.multipliedBy(2).minusMillis(60), holder::isValid);

        holder.close();

        assertThat(reader.tryAcquire()).isPresent();
        earlier.cancel(false);
    }

    @Test
    void callerThatTriesOnceIsStillRefusedWhileTheLockIsHeld() {
        fixture.start(1, DEFAULT_LEASE);
        try (Lease lease = fixture.connect().lock(KEY).releaseInBackground().acquire(TIMEOUT)) {
            assertThat(fixture.connect().lock(KEY).tryAcquire()).isEmpty();
            assertThat(lease.isValid()).isTrue();
        }
    }

    @Test
    void plainCloseWaitsForTheConfirmation() {
        fixture.start(1, DEFAULT_LEASE);

        acquire(connectDistantClient()).close();

        assertThat(readLockValue(fixture.getNode(1))).isNull();
    }

    @Test
    void leaseFromAnUnannouncedGrantWaitsForTheConfirmation() {
        fixture.start(1, DEFAULT_LEASE);
        NamedLock lock = connectDistantClient().lock(KEY).shared();
        var plain = lock.acquireAsync(TIMEOUT);
        var background = lock.releaseInBackground().acquireAsync(TIMEOUT);

        plain.join().close();
        background.join().close();

        assertThat(readLockValue(fixture.getNode(1))).isNull();
    }

    @Test
    void closingTheClientFlushesItsReleases() {
        fixture.start(1, LONG_LEASE);
        LockClient client = connectDistantClient();
        client.lock(KEY).releaseInBackground().acquire(TIMEOUT).close();

        client.close();

        assertThat(readLockValue(fixture.getNode(1))).isNull();
    }

    @Test
    void pipelinedCallsSurviveAFlushOfTheScriptCache() {
        fixture.start(1, LONG_LEASE);
        NamedLock lock = connectDistantClient().lock(KEY).releaseInBackground();
        Lease first = lock.acquire(TIMEOUT);
        fixture.getNode(1).call(redis -> redis.scriptFlush());

        first.close();
        lock.acquire(Duration.ZERO).close();

        waitUntil(() -> assertThat(readLockTableKeys(fixture.getNode(1))).isEmpty());
    }
}
