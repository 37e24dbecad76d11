package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.MICROSECOND;
import static dev.redlock.simulation.EventScheduler.MILLISECOND;
import static dev.redlock.simulation.EventScheduler.SECOND;

import dev.redlock.simulation.Workload.CallerBehavior;
import java.util.EnumSet;
import java.util.Set;

/** Runs without faults, in which order and timing can be checked. Clocks still drift, and may be set wrong. */
final class FaultFreeScenario {

    private final SimCluster cluster;
    private final FaultFreeOracle oracle;
    private final EventScheduler scheduler;
    private final SeededRandom random;
    private final long leaseNanos;

    FaultFreeScenario(EventScheduler scheduler, SeededRandom random, int nodeCount) {
        this.scheduler = scheduler;
        this.random = random;
        this.cluster = SimCluster.createWithLowJitter(scheduler, random, nodeCount);
        this.oracle = cluster.oracle.expectNoFaults();
        this.leaseNanos = random.nextInt(3, 10) * 100L * MILLISECOND;
    }

    /** Uses every kind of lock at once. All callers must finish, so this finds deadlocks. */
    RunStatistics runMixedCallers() {
        startClients(random.isOneIn(2));
        long maxHoldNanos = random.nextLogUniform(MILLISECOND, 2 * leaseNanos);
        var behaviors = EnumSet.allOf(CallerBehavior.class);
        Workload workload = new Workload(cluster, random.nextInt(1, 3), behaviors, maxHoldNanos, leaseNanos);
        return runWorkload("run with mixed callers", workload, 300 * MILLISECOND);
    }

    RunStatistics runFairCallers() {
        startClients(false);
        oracle.expectArrivalOrder();
        var behaviors = EnumSet.of(
                CallerBehavior.SHARED,
                CallerBehavior.TIMEOUT,
                CallerBehavior.CANCEL,
                CallerBehavior.HOLD_AT_MOST,
                CallerBehavior.TRY_ONCE);
        Workload workload = new Workload(cluster, 1, behaviors, 200 * MILLISECOND, 300 * MILLISECOND);
        workload.makeAllCallersFair();
        return runWorkload("run with fair callers", workload, SECOND);
    }

    /** Callers request again at once, for longer than any of them may have to wait. */
    RunStatistics runSaturatingCallers() {
        startClients(random.isOneIn(2));
        oracle.expectWaitsBelow(SECOND);
        var behaviors = EnumSet.of(
                CallerBehavior.SHARED, CallerBehavior.FAIR, CallerBehavior.SEVERAL_KEYS, CallerBehavior.NESTED);
        long maxHoldNanos = random.nextLogUniform(MILLISECOND, 10 * MILLISECOND);
        Workload workload = new Workload(cluster, random.nextInt(1, 3), behaviors, maxHoldNanos, 20 * MICROSECOND);
        return runWorkload("run with saturating callers", workload, 1100 * MILLISECOND);
    }

    /** Clients that start together on empty servers must be ready after one lease, and otherwise at once. */
    private void startClients(boolean wrongClocks) {
        boolean emptyServers = random.isOneIn(2);
        if (!emptyServers) {
            cluster.nodes.forEach(SimNode::initializeAsVoter);
        }
        for (int i = random.nextInt(2, 3); i > 0; i--) {
            cluster.startDriftingClient(
                    new ClientSettings(cluster.nodes, leaseNanos),
                    wrongClocks ? FaultInjector.pickClockStepNanos(random, leaseNanos) : 0);
            scheduler.runFor(random.nextLogUniform(MICROSECOND, 10 * MILLISECOND));
        }
        scheduler.expectWithin(
                (emptyServers ? leaseNanos + leaseNanos / 45 : 0) + 200 * MILLISECOND,
                () -> cluster.clients.stream().allMatch(SimClient::isReady),
                "start-up",
                () -> "clients that started together are not ready");
    }

    private RunStatistics runWorkload(String name, Workload workload, long durationNanos) {
        cluster.statistics.addCoverage(name);
        cluster.clients.forEach(workload::addCallers);
        scheduler.runFor(durationNanos);
        workload.stopAllCallers();
        cluster.expectIdle();
        // Without reservations, the releases alone must remove everything, with no expiry or sweep.
        long timeoutNanos = workload.maxHoldAtLeastNanos == 0 ? 0 : workload.maxHoldAtLeastNanos + 2 * leaseNanos;
        LeakChecker.expectNoLeaks(cluster, cluster.nodes, Set.of(), timeoutNanos);
        return cluster.statistics;
    }
}
