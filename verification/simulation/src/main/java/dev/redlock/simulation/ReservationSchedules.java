package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.HOUR;
import static dev.redlock.simulation.EventScheduler.MICROSECOND;
import static dev.redlock.simulation.EventScheduler.SECOND;
import static dev.redlock.simulation.ScenarioFixture.TRY_ONCE;
import static dev.redlock.simulation.ScenarioFixture.WAIT;

import java.util.List;

/** Schedules for the rules of holdAtLeast. */
final class ReservationSchedules {

    static final AcquireSpec RESERVE = TRY_ONCE.withHoldAtLeast(HOUR);

    private ReservationSchedules() {}

    /** The holder crashes at the moment at which it receives its lease. */
    static void checkReservedBeforeGrant(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(1000);
        fixture.acquireLock(holder, RESERVE);
        holder.crash();
        fixture.expectNoGrantFor(2000, fixture.startClient(1000));
    }

    /** Only one node receives the reservation, and the client then crashes. */
    static void checkReservationNeedsQuorum(ScenarioFixture fixture) {
        SimClient client = fixture.startClient(1000);
        SimAcquire acquire = startReserving(fixture, client);
        fixture.disconnect(client, 1, 2);
        fixture.awaitResult(acquire);
        client.crash();
        fixture.acquireLock(fixture.startClient(1000, 0));
    }

    /** Each node restarts empty, when the previous one votes again. */
    static void checkReservationIsCopied(ScenarioFixture fixture) {
        SimClient contender = fixture.startClient(1000);
        fixture.acquireLock(fixture.startClient(1000), RESERVE).close();
        fixture.runForMillis(20);
        for (SimNode node : fixture.getListedNodes()) {
            node.restartEmpty();
            fixture.runUntil(() -> contender.hasVoter(node));
        }
        fixture.expectNoGrantFor(500, contender);
    }

    /** The nodes apply the reservation, but their responses are lost with the connections. */
    static void checkReservationIsWithdrawn(ScenarioFixture fixture) {
        SimClient client = fixture.startClient(1000);
        SimAcquire acquire = startReserving(fixture, client);
        client.transports.forEach(SimTransport::blockResponses);
        fixture.runForMillis(5);
        fixture.disconnect(client, 0, 1, 2);
        expectFailure(fixture, acquire);
        client.transports.forEach(SimTransport::restore);
        expectKeyIsFree(fixture);
    }

    /** The reservation outlives its connections, and arrives just after its withdrawal. */
    static void checkWithdrawalIsRemembered(ScenarioFixture fixture) {
        SimClient client = fixture.startClient(1000);
        SimAcquire acquire = startReserving(fixture, client);
        List<Runnable> delayed = fixture.interceptRequests(client, () -> {});
        expectFailure(fixture, acquire);
        delayed.forEach(Runnable::run);
        expectKeyIsFree(fixture);
    }

    /** The nodes stall, and receive the reservation only after the client has timed out and closed. */
    static void checkLateReservationIsDeclined(ScenarioFixture fixture) {
        SimClient client = fixture.startClient(1000);
        SimAcquire acquire = startReserving(fixture, client);
        client.transports.forEach(SimTransport::partition);
        expectFailure(fixture, acquire);
        client.close();
        fixture.runUntil(() -> client.getState() == SimClient.State.CLOSED);
        fixture.runForMillis(1000);
        client.transports.forEach(SimTransport::restore);
        expectKeyIsFree(fixture);
    }

    /** The nodes' clocks step back by much more than the reservation. */
    static void checkReservationIsCapped(ScenarioFixture fixture) {
        SimClient waiter = fixture.startClient(1000);
        fixture.acquireLock(fixture.startClient(1000), WAIT.withHoldAtLeast(3 * SECOND))
                .close();
        fixture.runForMillis(20);
        fixture.cluster.stepAllClocks(-HOUR);
        fixture.expectGrantWithin(3500, "recovery", waiter.acquire(WAIT));
    }

    /** Returns when the nodes have granted the lock, and the requests for the reservation are in flight. */
    private static SimAcquire startReserving(ScenarioFixture fixture, SimClient client) {
        SimAcquire acquire = client.acquire(RESERVE);
        fixture.scheduler.runFor(2500 * MICROSECOND);
        return acquire;
    }

    private static void expectFailure(ScenarioFixture fixture, SimAcquire acquire) {
        fixture.checkState(!fixture.awaitResult(acquire).wasGranted(), acquire + " fails");
    }

    private static void expectKeyIsFree(ScenarioFixture fixture) {
        fixture.expectGrantWithin(
                2500, "orphaned-reservation", fixture.startClient(1000).acquire(WAIT));
    }
}
