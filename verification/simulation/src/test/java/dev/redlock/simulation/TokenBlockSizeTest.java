package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.MICROSECOND;
import static dev.redlock.simulation.EventScheduler.SECOND;
import static dev.redlock.simulation.ScenarioFixture.WAIT;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** On a fast network, a grant takes fewer microseconds than its block has tokens. */
class TokenBlockSizeTest {
    private static final long LEASE_MILLIS = 100;

    private final ScenarioFixture fixture = new ScenarioFixture(new EventScheduler(null), 25 * MICROSECOND);
    private long lastToken;

    @Test
    void unusedBlocksDoNotAdvanceTokensBeyondADegradedAdmission() {
        SimClient busy = fixture.startClient(LEASE_MILLIS, 2);
        // Each writer allocates a block for the callers behind it, and then has to yield to a reader.
        for (int i = 0; i < 20; i++) {
            acquireRepeatedly(busy, WAIT);
            acquireRepeatedly(busy, WAIT.asShared());
        }
        fixture.runForMillis(150);
        busy.crash();
        assertThat(lastToken).isPositive();

        fixture.getNode(0).restartEmpty();
        SimClient later = fixture.startClient(LEASE_MILLIS, 1);
        SimAcquire next = fixture.acquireLock(later);

        assertThat(later.model.hasCountedDegradedAdmissionSince(0)).isTrue();
        assertThat(next.token).isGreaterThan(lastToken);
    }

    @Test
    void aClientStillHandsOffWhenTheClocksAreBehindTheTokens() {
        SimClient client = fixture.startClient(LEASE_MILLIS);
        for (int i = 0; i < 20; i++) {
            SimAcquire earlier = client.acquire(WAIT);
            earlier.setCompletionListener(earlier::close);
            fixture.runForMillis(1);
        }
        fixture.cluster.stepAllClocks(-60 * SECOND);
        // The next heartbeat reports the nodes' clocks.
        fixture.runForMillis(1100);

        List<SimAcquire> acquires =
                Stream.generate(() -> client.acquire(WAIT)).limit(10).toList();
        acquires.forEach(acquire -> acquire.setCompletionListener(acquire::close));
        fixture.scheduler.expectWithin(SECOND, client.openAcquires::isEmpty, "recovery", client.openAcquires::toString);

        assertThat(acquires).anyMatch(acquire -> !client.model.hasProposed(acquire.token));
    }

    private void acquireRepeatedly(SimClient client, AcquireSpec spec) {
        SimAcquire acquire = client.acquire(spec);
        acquire.setCompletionListener(() -> {
            lastToken = Math.max(lastToken, acquire.token);
            acquire.close();
            acquireRepeatedly(client, spec);
        });
    }
}
