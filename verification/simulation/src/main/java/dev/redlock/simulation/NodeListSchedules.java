package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.HOUR;
import static dev.redlock.simulation.EventScheduler.MILLISECOND;
import static dev.redlock.simulation.EventScheduler.SECOND;
import static dev.redlock.simulation.ScenarioFixture.WAIT;

/** Schedules for the rules of a change of the node list. Most replace node 2 with node 3. */
final class NodeListSchedules {

    private NodeListSchedules() {}

    /** The holder has nodes 0 and 2, and the new client reaches nodes 1 and 3. */
    static void checkLaterListIntersects(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(1000);
        fixture.disconnect(holder, 1);
        fixture.acquireLock(holder);
        fixture.expectNoGrantFor(2000, startNewClient(fixture, 0));
    }

    /** A new client acquires on nodes 3 and 4, and only then reaches node 0, which has an earlier list. */
    static void checkDeadlineFollowsQuorumRule(ScenarioFixture fixture) {
        fixture.setNodeList(0);
        SimClient oldClient = fixture.startClient(4000);
        fixture.setNodeList(0, 3, 4);
        SimClient newClient = fixture.startClient(4000, 0);
        fixture.acquireLock(newClient);
        SimTransport transport = newClient.getTransport(0);
        transport.restore();
        fixture.runUntil(() -> newClient.hasVoter(transport.node));
        // The renewal that follows the heartbeat does not reach node 0.
        transport.disconnect();
        fixture.acquireLock(oldClient);
    }

    /** The new list keeps one node of three. */
    static void checkUnsafeListIsRejected(ScenarioFixture fixture) {
        fixture.startClient(1000);
        fixture.cluster.allowStartupFailures();
        fixture.setNodeList(0, 3, 4);
        SimClient client = fixture.startClient(1000);
        fixture.scheduler.expectWithin(
                3 * SECOND, () -> client.getStartupFailure() != null, "list-change", () -> client + " has started");
    }

    /** The old client is paused until its list is retired. Its acquire then reaches node 0 before its heartbeat. */
    static void checkSuspendedListIsRefused(ScenarioFixture fixture) {
        SimClient oldClient = fixture.startClient(1000);
        SimClient newClient = startNewClient(fixture);
        fixture.disconnect(oldClient, 1);
        oldClient.pause();
        awaitRetirement(fixture, newClient);
        fixture.disconnect(newClient, 0);
        fixture.acquireLock(newClient);
        oldClient.acquire(WAIT);
        oldClient.resume();
        fixture.runForMillis(500);
    }

    /** The old client is cut off only from node 1, which is the only shared node that the new client still reaches. */
    static void checkRetirementNeedsIntersection(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(1000);
        fixture.disconnect(holder, 1);
        fixture.acquireLock(holder);
        fixture.expectNoGrantFor(12_000, startNewClient(fixture, 0));
    }

    /** An acquire is delayed until just before the suspension of its list, so its lease runs on after it. */
    static void checkRetirementWaitsForLease(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(8000);
        SimClient newClient = startNewClient(fixture);
        fixture.disconnect(holder, 1);
        holder.pause();
        fixture.runForMillis(7900);
        // The acquire leaves before the overdue heartbeat, which is then lost.
        SimAcquire acquire = holder.acquire(WAIT);
        holder.resume();
        fixture.runUntil(acquire::isValid);
        holder.transports.forEach(SimTransport::disconnect);
        fixture.runUntil(() -> newClient.getStatus().warnings().isEmpty());
        fixture.disconnect(newClient, 0);
        fixture.acquireLock(newClient);
    }

    /** Only nodes 0 and 2 know the last token, and the next holder reaches neither. */
    static void checkRetirementRaisesFloor(ScenarioFixture fixture) {
        SimClient oldClient = fixture.startClient(1000);
        fixture.disconnect(oldClient, 1);
        fixture.acquireLock(oldClient);
        completeChange(fixture, oldClient);
        fixture.cluster.stepAllClocks(-HOUR);
        fixture.acquireLock(startNewClient(fixture, 0));
    }

    /** Only nodes 0 and 2 have the reservation, and the next caller reaches neither. */
    static void checkRetirementCopiesReservations(ScenarioFixture fixture) {
        SimClient oldClient = fixture.startClient(1000);
        fixture.disconnect(oldClient, 1);
        fixture.acquireLock(oldClient, ReservationSchedules.RESERVE).close();
        fixture.runForMillis(20);
        completeChange(fixture, oldClient);
        fixture.expectNoGrantFor(2000, startNewClient(fixture, 0));
    }

    /** The last old client closes, so the change need not wait for its silence. */
    static void checkCloseDeregisters(ScenarioFixture fixture) {
        SimClient oldClient = fixture.startClient(1000);
        SimClient newClient = startNewClient(fixture);
        oldClient.close();
        fixture.scheduler.expectWithin(
                3500 * MILLISECOND,
                () -> newClient.getStatus().warnings().isEmpty(),
                "list-change",
                () -> newClient.getStatus().warnings().toString());
    }

    /** The new client crashes as soon as it reports that the change is complete, and the old nodes are shut down. */
    static void checkWarningLastsUntilRemoval(ScenarioFixture fixture) {
        fixture.startClient(1000).crash();
        SimClient newClient = startNewClient(fixture);
        awaitRetirement(fixture, newClient);
        newClient.crash();
        fixture.expectGrantWithin(
                5000, "list-change", startNewClient(fixture, 0).acquire(WAIT));
    }

    /** A new client has other addresses for the same servers, and one of them is down. */
    static void checkMembersMatchByRunId(ScenarioFixture fixture) {
        fixture.startClient(1000);
        fixture.runForMillis(1100);
        fixture.cluster.allowStartupFailures();
        fixture.useOtherAddresses();
        fixture.expectGrantWithin(
                1000, "availability", fixture.startClient(1000, 2).acquire(WAIT));
    }

    /** A deploy from one node to three is rolled back, and the new client crashes. */
    static void checkLaterListIsRetired(ScenarioFixture fixture) {
        fixture.setNodeList(0);
        SimClient oldClient = fixture.startClient(1000);
        fixture.setNodeList(0, 1, 2);
        fixture.startClient(1000).crash();
        fixture.runForMillis(1100);
        fixture.scheduler.expectWithin(
                10 * SECOND,
                () -> oldClient.getStatus().warnings().isEmpty(),
                "list-change",
                () -> oldClient.getStatus().warnings().toString());
    }

    /** The only shared node restarts with its data, and the old client holds on the two others without it. */
    static void checkInheritedListCounts(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(1000);
        fixture.acquireLock(holder);
        fixture.disconnect(holder, 0);
        fixture.getNode(0).restartWithData();
        fixture.cluster.allowStartupFailures();
        fixture.setNodeList(0, 3, 4);
        fixture.startClient(1000).acquire(WAIT);
        fixture.runForMillis(3000);
    }

    /** Two old clients run, and only one has registered again with the restarted node when it closes. */
    static void checkCloseKeepsInheritedList(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(1000);
        SimClient closer = fixture.startClient(1000);
        fixture.acquireLock(holder);
        fixture.disconnect(holder, 0);
        fixture.getNode(0).restartWithData();
        fixture.runForMillis(100);
        closer.close();
        fixture.runForMillis(100);
        fixture.cluster.allowStartupFailures();
        fixture.setNodeList(0, 3, 4);
        fixture.startClient(1000).acquire(WAIT);
        fixture.runForMillis(3000);
    }

    private static SimClient startNewClient(ScenarioFixture fixture, int... unreachableIndexes) {
        fixture.setNodeList(0, 1, 3);
        return fixture.startClient(1000, unreachableIndexes);
    }

    private static void completeChange(ScenarioFixture fixture, SimClient oldClient) {
        oldClient.crash();
        SimClient newClient = startNewClient(fixture);
        awaitRetirement(fixture, newClient);
        newClient.crash();
    }

    private static void awaitRetirement(ScenarioFixture fixture, SimClient newClient) {
        fixture.checkState(!newClient.getStatus().warnings().isEmpty(), newClient + " reports the change");
        fixture.runUntil(() -> newClient.getStatus().warnings().isEmpty());
    }
}
