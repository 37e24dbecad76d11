package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Wall clocks that step or are wrong affect neither exclusion nor the order of tokens. */
class WallClockTest extends FaultTest {

    @ParameterizedTest
    @CsvSource({"1, PT10S, PT11S", "3, PT10S, PT11S", "3, PT2S, P365D", "1, PT2S, -P365D"})
    void aStepOfEveryClockDoesNotFreeAHeldLock(int nodeCount, Duration lease, Duration step) {
        fixture.startWithFakeClocks(nodeCount, lease);
        AtomicReference<Duration> offset = new AtomicReference<>(Duration.ZERO);
        LockClient b = fixture.connectWithClockOffset(fixture.createNetwork(), offset::get);
        Lease a = acquireOnEveryNode(fixture.connectWithClockOffset(fixture.createNetwork(), offset::get));
        Future<Lease> waiter = enqueueWaiter(b.lock(KEY), 1);

        offset.set(step);
        fixture.getNodes().forEach(node -> node.stepClock(step));

        assertRemainsTrue(Duration.ofSeconds(4), () -> a.isValid() && !waiter.isDone());
        a.close();
        assertThat(result(waiter).fencingToken()).isGreaterThan(a.fencingToken());
    }

    @ParameterizedTest
    @CsvSource({"1, P365D, PT0S", "3, P365D, PT0S", "3, PT0S, -P365D"})
    void tokensIncreaseAcrossATotalDataLossDespiteOneClientsClock(
            int nodeCount, Duration offsetBefore, Duration offsetAfter) {
        fixture.start(nodeCount, LEASE);
        Lease before = lockOnceAndClose(fixture.connectWithClockOffset(fixture.createNetwork(), offsetBefore));

        fixture.getNodes().forEach(RedisServer::restartEmpty);

        LockClient client = fixture.connectWithClockOffset(fixture.createNetwork(), offsetAfter);
        acquireAfter(before, client);
        assertThat(client.inspector().store().degradedAdmissions()).isPositive();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void tokensIncreaseAcrossATotalDataLossDespiteOneNodesClock(int nodeCount) {
        fixture.startWithFakeClocks(nodeCount, LEASE);
        fixture.getNode(1).stepClock(Duration.ofDays(365));
        Lease before = lockOnceAndClose(fixture.connect());

        fixture.getNode(1).stepClock(Duration.ofDays(-365));
        fixture.getNodes().forEach(RedisServer::restartEmpty);

        acquireAfter(before, fixture.connect());
    }

    private static Lease lockOnceAndClose(LockClient client) {
        try (client;
                Lease lease = acquire(client)) {
            return lease;
        }
    }

    @Test
    void attemptBeforeAnyNodeHasRespondedDoesNotCarryTokensAhead() {
        fixture.start(1, LEASE);
        ClientNetwork network = fixture.createNetwork();
        network.cut();
        LockClient ahead = fixture.connectWithClockOffset(network, Duration.ofDays(365));
        assertUnavailable(ahead, "to vote");

        network.heal();

        assertThat(acquire(ahead).fencingToken() / 1000).isLessThan(System.currentTimeMillis() + LEASE.toMillis());
    }
}
