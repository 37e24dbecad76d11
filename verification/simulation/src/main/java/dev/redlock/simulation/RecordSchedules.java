package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.HOUR;
import static dev.redlock.simulation.EventScheduler.SECOND;
import static dev.redlock.simulation.ScenarioFixture.KEY;
import static dev.redlock.simulation.ScenarioFixture.TRY_ONCE;
import static dev.redlock.simulation.ScenarioFixture.WAIT;

import java.util.List;

/** Schedules for the rules on when a lock record ends. */
final class RecordSchedules {

    private RecordSchedules() {}

    /** Every node evicts the lock key. */
    static void checkRecordOutlivesLockKey(ScenarioFixture fixture) {
        SimClient contender = fixture.startClient(1000);
        fixture.acquireLock(fixture.startClient(1000));
        fixture.getListedNodes().forEach(node -> node.evictLockKey(KEY));
        fixture.expectNoGrantFor(800, contender);
    }

    /** All wall clocks step past the record's deadline, which also expires the lock key. */
    static void checkNoExpiryByWallClock(ScenarioFixture fixture) {
        SimClient contender = fixture.startClient(1000);
        fixture.acquireLock(fixture.startClient(1000));
        fixture.cluster.stepAllClocks(31 * SECOND);
        fixture.expectNoGrantFor(800, contender);
    }

    /** A clock step makes the record of a paused holder look overdue while its lease is valid. */
    static void checkSweeperObservesWholeSpan(ScenarioFixture fixture) {
        SimClient contender = fixture.startClient(1000);
        fixture.acquireAndPause(fixture.startClient(1000));
        fixture.cluster.stepAllClocks(31 * SECOND);
        fixture.runForMillis(800);
        fixture.acquireLock(contender);
    }

    /** A release from a broken connection arrives after the same client has acquired the lock again. */
    static void checkOwnerPerAttempt(ScenarioFixture fixture) {
        SimClient contender = fixture.startClient(1000);
        SimClient holder = fixture.startClient(1000);
        List<Runnable> delayed = fixture.interceptRequests(holder, fixture.acquireLock(holder)::close);
        fixture.acquireLock(holder);
        delayed.forEach(Runnable::run);
        fixture.expectNoGrantFor(800, contender);
    }

    /** A waiter observes a renewed record for longer than a lease. */
    static void checkSequenceIncreases(ScenarioFixture fixture) {
        SimClient contender = fixture.startClient(1000);
        fixture.acquireLock(fixture.startClient(1000));
        fixture.expectNoGrantFor(3000, contender);
    }

    /** The response to a renewal arrives during a pause that outlasts the lease. */
    static void checkInvalidStaysInvalid(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(1000);
        SimAcquire acquire = fixture.acquireLock(holder);
        fixture.disconnect(holder, 2);
        fixture.runForMillis(315);
        holder.getTransport(1).blockResponses();
        fixture.runForMillis(15);
        holder.pause();
        holder.getTransport(1).restore();
        fixture.runForMillis(770);
        holder.resume();
        fixture.runForMillis(10);
        fixture.checkState(!acquire.isValid(), "the lease is lost");
    }

    /** The sweeper would start to observe the record later than the waiter does. */
    static void checkWaiterRecovery(ScenarioFixture fixture) {
        SimClient waiter = fixture.startClient(1000);
        crashHolderWithWrongClock(fixture);
        fixture.expectGrantWithin(1010 + 150 + 10, "recovery", waiter.acquire(WAIT));
    }

    /** No caller asks for the key until 1.5 leases after the crash. */
    static void checkLaterCallerRecovery(ScenarioFixture fixture) {
        SimClient caller = fixture.startClient(1000);
        crashHolderWithWrongClock(fixture);
        fixture.runForMillis(1500);
        fixture.expectGrantWithin(100, "later-caller", caller.acquire(TRY_ONCE));
    }

    /** No process is running after the crash, and the next one tries once. */
    static void checkStartWaitsForOverdueRecords(ScenarioFixture fixture) {
        crashHolderWithWrongClock(fixture);
        fixture.runForMillis(60_000);
        fixture.expectGrantWithin(
                1200, "short-lived-process", fixture.startClient(1000).acquire(TRY_ONCE));
    }

    /** The nodes' clocks step back, and they lose their state but not the lock key. */
    static void checkOrphanedLockKeyIsDeleted(ScenarioFixture fixture) {
        SimClient waiter = fixture.startClient(1000);
        SimClient holder = fixture.startClient(1000);
        fixture.acquireLock(holder);
        holder.crash();
        for (SimNode node : fixture.getListedNodes()) {
            node.stepClock(-HOUR);
            node.evictState();
        }
        fixture.expectGrantWithin(2000, "recovery", waiter.acquire(WAIT.asShared()));
    }

    /** The connection is reset while a single attempt is in flight. */
    static void checkRetryAfterReset(ScenarioFixture fixture) {
        SimClient client = fixture.startClient(1000);
        SimAcquire acquire = client.acquire(TRY_ONCE);
        client.transports.forEach(SimTransport::resetConnection);
        fixture.expectGrantWithin(200, "availability", acquire);
    }

    private static void crashHolderWithWrongClock(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(1000);
        holder.stepClock(24 * HOUR);
        fixture.acquireLock(holder);
        holder.crash();
    }
}
