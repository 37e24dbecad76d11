package dev.redlock.simulation;

import static dev.redlock.simulation.ScenarioFixture.KEY;
import static dev.redlock.simulation.ScenarioFixture.WAIT;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A client requests a lock that it released to another client milliseconds ago. Virtual time makes that exact. */
class ContentionCacheTest {

    private final ScenarioFixture fixture = new ScenarioFixture(new EventScheduler(null));
    private final SimClient client = fixture.startClient(10_000);
    private SimAcquire otherHolder;

    @BeforeEach
    void releaseToOtherClient() {
        SimClient other = fixture.startClient(10_000);
        SimAcquire earlier = fixture.acquireLock(other);
        // A new subscription makes the client's waiters retry, so it subscribes first.
        fixture.expectNoGrantFor(30, client);
        earlier.close();
        SimAcquire own = fixture.acquireLock(client);
        fixture.runForMillis(30);
        otherHolder = other.acquire(WAIT);
        fixture.runForMillis(30);
        own.close();
        fixture.runUntil(otherHolder::isValid);
    }

    @Test
    void queuesOnOneNodeAndRetriesOnItsNotification() {
        SimAcquire repeated = client.acquire(WAIT);
        fixture.runForMillis(5);
        assertThat(countNodesWithQueueEntry()).isOne();

        otherHolder.close();
        fixture.runForMillis(6);

        assertThat(repeated.isValid()).isTrue();
    }

    @Test
    void queuesOnAMajorityFromTheFirstPoll() {
        client.acquire(WAIT);
        fixture.runForMillis(160);

        assertThat(countNodesWithQueueEntry()).isGreaterThanOrEqualTo(2);
    }

    @Test
    void queuesAFairWaiterOnAMajorityAtOnce() {
        client.acquire(WAIT.asFair());
        fixture.runForMillis(5);

        assertThat(countNodesWithQueueEntry()).isGreaterThanOrEqualTo(2);
    }

    @Test
    void acquiresALockThatIsNoLongerContended() {
        otherHolder.close();
        fixture.runForMillis(3);

        SimAcquire repeated = client.acquire(WAIT);
        fixture.runForMillis(5);

        assertThat(repeated.isValid()).isTrue();
    }

    @Test
    void hedgesIfTheFirstNodeDoesNotRespond() {
        otherHolder.close();
        fixture.runForMillis(3);
        client.getTransport(1).blockResponses();

        SimAcquire repeated = client.acquire(WAIT);
        fixture.runForMillis(25);

        assertThat(repeated.isValid()).isTrue();
    }

    private long countNodesWithQueueEntry() {
        return fixture.getListedNodes().stream()
                .filter(node -> node.getLockTableEntry(KEY).lines().anyMatch(line -> line.startsWith("Q ")))
                .count();
    }
}
