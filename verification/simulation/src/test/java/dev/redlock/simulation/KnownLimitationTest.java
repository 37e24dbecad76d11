package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.HOUR;
import static dev.redlock.simulation.EventScheduler.MICROSECOND;
import static dev.redlock.simulation.ReservationSchedules.RESERVE;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Each limitation that the oracle exempts is real, and this is the shortest schedule that reaches it. */
class KnownLimitationTest {

    private final ScenarioFixture fixture = new ScenarioFixture(new EventScheduler(null));

    @Test
    void aRollbackIsInvisibleToAClientThatNeverSawTheStateInBetween() {
        fixture.setNodeList(0);
        SimNode node = fixture.getNode(0);
        DataSet original = node.swapDatabase(node.createEmptyDataSet());
        fixture.acquireAndPause(fixture.startClient(1000));
        node.swapDatabase(original);
        fixture.acquireLock(fixture.startClient(1000));

        assertExemption("STATE_ROLLBACK, exclusion");
    }

    @Test
    void anAdmissionCannotWaitForALeaseThatNoReachableNodeKnows() {
        fixture.acquireAndPause(fixture.startClient(10_000));
        fixture.getNode(0).restartEmpty();
        fixture.getNode(1).restartEmpty();
        fixture.acquireLock(fixture.startClient(500, 2));

        assertExemption("UNKNOWN_SETTINGS, exclusion");
    }

    @Test
    void aClientCannotIntersectAListThatNoReachableNodeKnows() {
        fixture.acquireLock(fixture.startClient(1000, 1));
        fixture.setNodeList(0, 1, 3);
        fixture.acquireLock(fixture.startClient(1000, 0));

        assertExemption("UNKNOWN_SETTINGS, exclusion");
    }

    @Test
    void afterADegradedAdmissionTokensDependOnMostClocks() {
        SimClient writer = fixture.startClient(500, 2);
        fixture.acquireLock(writer);
        writer.crash();
        fixture.getNode(0).restartEmpty();
        fixture.cluster.stepAllClocks(-HOUR);
        fixture.acquireLock(fixture.startClient(500, 1));

        assertExemption("MOST_CLOCKS_WRONG, fencing");
    }

    @Test
    void aForwardStepOfTheNodesClocksShortensAReservation() {
        fixture.acquireLock(fixture.startClient(500), RESERVE).close();
        fixture.runForMillis(20);
        fixture.getListedNodes().forEach(node -> node.stepClock(HOUR));
        fixture.acquireLock(fixture.startClient(500));

        assertExemption("NODE_CLOCK_STEP, holdAtLeast");
    }

    @Test
    void aReservationIsLostIfNoReachableNodeHasIt() {
        SimClient holder = fixture.startClient(500, 2);
        fixture.acquireLock(holder, RESERVE).close();
        fixture.runForMillis(20);
        holder.crash();
        fixture.getNode(0).restartEmpty();
        fixture.acquireLock(fixture.startClient(500, 1));

        assertExemption("RESERVATION_UNREACHABLE, holdAtLeast");
    }

    @Test
    void aCrashBetweenTheReservationAndItsResponseLeavesItOnTheNodes() {
        SimClient client = fixture.startClient(500);
        ReservationWorkload reservations = new ReservationWorkload(fixture.cluster);
        reservations.startJob(client, false);
        fixture.scheduler.runFor(3500 * MICROSECOND);
        client.crash();
        reservations.checkReservations(fixture.startClient(500), HOUR / 1000);

        assertExemption("RESERVATION_NOT_WITHDRAWN, orphaned-reservation");
    }

    @Test
    void otherAddressesCannotBeMatchedAfterTheServersHaveRestarted() {
        fixture.startClient(500).crash();
        fixture.getListedNodes().forEach(SimNode::restartWithData);
        fixture.cluster.allowStartupFailures();
        fixture.useOtherAddresses();

        assertThat(fixture.startClient(500).getStartupFailure()).contains("safe quorum");
    }

    private void assertExemption(String limitationAndInvariant) {
        assertThat(fixture.cluster.statistics.exemptions).containsOnlyKeys(limitationAndInvariant);
    }
}
