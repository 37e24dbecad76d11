package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.MILLISECOND;
import static dev.redlock.simulation.EventScheduler.SECOND;
import static dev.redlock.simulation.EventScheduler.YEAR;

/** A holder crashes and nothing else fails, so the time until its key is free can be checked. Any clock may be wrong. */
final class DeadHolderScenario {

    private static final String KEY = "a";

    /** A waiter's poll interval, twice: to observe the last renewal, and to remove the record. */
    private static final long POLL_NANOS = 2 * 150 * MILLISECOND;

    enum NextCaller {
        /** Waits from before the crash. */
        WAITER,
        /** Tries once, 1.5 leases after the crash, in a process that was running. */
        LATER_CALLER,
        /** Tries once, in a process that starts alone after the holder should have renewed. */
        SHORT_LIVED_PROCESS
    }

    private final SimCluster cluster;
    private final EventScheduler scheduler;
    private final SeededRandom random;
    private final ClientSettings settings;
    private final long leaseNanos;

    DeadHolderScenario(EventScheduler scheduler, SeededRandom random, int nodeCount) {
        this.scheduler = scheduler;
        this.random = random;
        this.cluster = SimCluster.createWithLowJitter(scheduler, random, nodeCount);
        this.leaseNanos = random.nextLogUniform(2000, 20_000) * MILLISECOND;
        this.settings = new ClientSettings(cluster.nodes, leaseNanos);
    }

    RunStatistics run(NextCaller nextCaller) {
        cluster.statistics.addCoverage("run with a dead holder and a", nextCaller);
        for (SimNode node : cluster.nodes) {
            node.initializeAsVoter();
            node.stepClock(pickClockErrorNanos());
        }
        SimClient holder = startClient();
        AcquireSpec spec = random.isOneIn(3) ? AcquireSpec.waitFor(KEY, "b") : AcquireSpec.waitFor(KEY);
        expectGrant(holder.acquire(random.isOneIn(3) ? spec.asShared() : spec), SECOND, "availability");
        switch (nextCaller) {
            case WAITER -> {
                SimAcquire waiter = startClient().acquire(AcquireSpec.waitFor(KEY));
                crashHolder(holder);
                long crashedAtNanos = scheduler.getNanos();
                expectGrant(waiter, leaseNanos + leaseNanos / 45 + POLL_NANOS, "recovery");
                cluster.statistics.addMaximum(
                        "wait for a dead holder's key, % of the lease",
                        100 * (scheduler.getNanos() - crashedAtNanos) / leaseNanos);
            }
            case LATER_CALLER -> {
                SimClient caller = startClient();
                if (random.isOneIn(2)) {
                    startClient();
                }
                crashHolder(holder);
                scheduler.runFor(leaseNanos * 3 / 2);
                expectGrant(caller.acquire(AcquireSpec.tryOnce(KEY)), SECOND, "later-caller");
            }
            case SHORT_LIVED_PROCESS -> {
                crashHolder(holder);
                scheduler.runFor(random.nextLogUniform(leaseNanos * 2 / 5, 1000 * leaseNanos));
                expectGrant(startClient().acquire(AcquireSpec.tryOnce(KEY)), SECOND, "short-lived-process");
            }
        }
        return cluster.statistics;
    }

    private long pickClockErrorNanos() {
        return random.isOneIn(2) ? 0 : random.randomizeSign(random.nextLogUniform(MILLISECOND, YEAR));
    }

    private SimClient startClient() {
        SimClient client = cluster.startDriftingClient(settings, pickClockErrorNanos());
        cluster.expectReady(client, leaseNanos + leaseNanos / 45 + 500 * MILLISECOND);
        return client;
    }

    private void crashHolder(SimClient holder) {
        scheduler.runFor(random.nextLong(leaseNanos));
        holder.crash();
        if (random.isOneIn(3)) {
            cluster.stepAllClocks(random.randomizeSign(random.nextLogUniform(2 * leaseNanos, YEAR)));
        }
    }

    private void expectGrant(SimAcquire acquire, long timeoutNanos, String invariant) {
        scheduler.expectWithin(timeoutNanos, acquire::isValid, invariant, () -> acquire + " is " + acquire.state);
    }
}
