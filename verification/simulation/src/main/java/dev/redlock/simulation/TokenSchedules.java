package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.HOUR;
import static dev.redlock.simulation.EventScheduler.SECOND;
import static dev.redlock.simulation.EventScheduler.YEAR;
import static dev.redlock.simulation.ScenarioFixture.TRY_ONCE;

/** Schedules for the rules that keep fencing tokens rising. */
final class TokenSchedules {

    private TokenSchedules() {}

    /** A heartbeat round that began during the recovery wait misses a token that is accepted later in the wait. */
    static void checkNewRoundAfterWait(ScenarioFixture fixture) {
        SimClient writer = fixture.startClient(500);
        SimClient admitter = fixture.startClient(500);
        fixture.disconnect(writer, 2);
        writer.getTransport(1).blockRequests();
        SimAcquire acquire = writer.acquire(TRY_ONCE);
        fixture.runForMillis(5);
        fixture.getNode(0).restartEmpty();
        admitter.getTransport(1).blockResponses();
        fixture.runForMillis(250);
        writer.getTransport(1).restore();
        fixture.runUntil(acquire::isValid);
        writer.crash();
        fixture.runForMillis(400);
        admitter.getTransport(1).restore();
        acquireWithoutClocks(fixture);
    }

    /** The only voter that knows the last token responds slowly. */
    static void checkQuorumOfVoters(ScenarioFixture fixture) {
        SimClient admitter = fixture.startClient(500);
        admitter.getTransport(1).blockResponses();
        loseLastToken(fixture);
        fixture.runForMillis(1500);
        admitter.getTransport(1).restore();
        acquireWithoutClocks(fixture);
    }

    /** The next holder's majority has no other node that knows the last token. */
    static void checkTokenFloor(ScenarioFixture fixture) {
        fixture.startClient(500);
        loseLastToken(fixture);
        acquireWithoutClocks(fixture);
    }

    /** A client whose clock is a year ahead acquires once. */
    static void checkFastClockIsBounded(ScenarioFixture fixture) {
        SimClient client = fixture.startClient(1000);
        client.stepClock(YEAR);
        fixture.acquireLock(client);
    }

    /** The client's wall clock is ahead, its monotonic clock is slow, and its heartbeats take 1.5 s to arrive. */
    static void checkDelayedClockSample(ScenarioFixture fixture) {
        ClientSettings settings = new ClientSettings(fixture.getListedNodes(), SECOND);
        SimClient client = fixture.cluster.startClient(settings, 0.99, YEAR);
        fixture.runForMillis(1000);
        client.transports.forEach(SimTransport::blockRequests);
        fixture.runForMillis(1500);
        client.transports.forEach(SimTransport::restore);

        fixture.runForMillis(5);
        fixture.acquireLock(client);
    }

    /** After a total data loss, the only client has a clock that is a year behind. */
    static void checkSlowClockIsBounded(ScenarioFixture fixture) {
        SimClient writer = fixture.startClient(1000);
        fixture.acquireLock(writer);
        writer.crash();
        fixture.getListedNodes().forEach(SimNode::restartEmpty);
        SimClient client = fixture.startClient(1000);
        client.stepClock(-YEAR);
        fixture.acquireLock(client);
    }

    /** Leaves node 1 as the only one that knows the last token. */
    private static void loseLastToken(ScenarioFixture fixture) {
        SimClient writer = fixture.startClient(500, 2);
        fixture.acquireLock(writer);
        writer.crash();
        fixture.getNode(0).restartEmpty();
    }

    /** Once node 0 votes again, all clocks step back, and a new client acquires without node 1. */
    private static void acquireWithoutClocks(ScenarioFixture fixture) {
        fixture.runUntil(fixture.getNode(0)::isVoter);
        fixture.cluster.stepAllClocks(-HOUR);
        fixture.acquireLock(fixture.startClient(500, 1));
    }
}
