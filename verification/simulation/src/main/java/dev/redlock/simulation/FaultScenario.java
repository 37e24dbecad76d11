package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.MICROSECOND;
import static dev.redlock.simulation.EventScheduler.MILLISECOND;
import static dev.redlock.simulation.EventScheduler.SECOND;

import dev.redlock.simulation.Workload.CallerBehavior;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run with faults from its start, and perhaps a change of the node list, followed by recovery and a leak check. */
final class FaultScenario {

    /** Covers the timeout of a silent connection (2.5 s), the reconnect, and two heartbeat rounds that time out. */
    private static final long RECONNECT_NANOS = 5 * SECOND;

    /** The silence after which a crashed client's node list is suspended, and the heartbeats that retire it. */
    private static final long RETIREMENT_NANOS = 8 * SECOND;

    private final SimCluster cluster;
    private final EventScheduler scheduler;
    private final SeededRandom random;
    private final Workload workload;
    private final ReservationWorkload reservations;
    private final @Nullable NodeListChange listChange;
    private final long leaseNanos;
    private final boolean mixedLeases;
    private final boolean wrongClocks;

    /** The settings of the clients that start from now on. */
    private ClientSettings settings;

    FaultScenario(EventScheduler scheduler, SeededRandom random, int nodeCount, @Nullable NodeListChange listChange) {
        this.scheduler = scheduler;
        this.random = random;
        this.listChange = listChange;
        this.cluster = new SimCluster(
                scheduler, random, nodeCount, 200 * MICROSECOND, random.nextLogUniform(MICROSECOND, 5 * MILLISECOND));
        this.leaseNanos = random.nextLogUniform(200, 1500) * MILLISECOND;
        this.mixedLeases = random.isOneIn(3);
        this.wrongClocks = random.isOneIn(3);
        long maxHoldNanos = random.nextLogUniform(leaseNanos / 10, 10 * leaseNanos);
        this.workload = new Workload(
                cluster, random.nextInt(1, 3), EnumSet.allOf(CallerBehavior.class), maxHoldNanos, leaseNanos);
        this.reservations = new ReservationWorkload(cluster);
        this.settings = listChange == null
                ? new ClientSettings(cluster.nodes, leaseNanos)
                : listChange.createOldSettings(cluster, leaseNanos);
    }

    RunStatistics run() {
        cluster.statistics.addCoverage("run with faults");
        if (!random.isOneIn(4)) {
            settings.nodes().forEach(SimNode::initializeAsVoter);
        }
        for (int i = random.nextInt(2, 3); i > 0; i--) {
            startClient();
            scheduler.runFor(random.nextLogUniform(MICROSECOND, 10 * MILLISECOND));
        }
        long durationNanos = random.nextInt(3, 7) * leaseNanos;
        if (listChange != null) {
            scheduleRollingDeploy(listChange, durationNanos);
        }
        for (int i = random.isOneIn(3) ? random.nextInt(1, 4) : 0; i > 0; i--) {
            scheduler.schedule(random.nextLong(durationNanos), reservations::startRandomJob);
        }
        new FaultInjector(cluster, workload.keys, leaseNanos, this::startClient).runFaults(durationNanos);
        workload.stopAllCallers();
        scheduler.trace(() -> "the faults have ended");
        if (listChange == null || listChange.hasSafeQuorum()) {
            SimClient survivor = keepOneClient();
            if (isRefusedForUnmatchedAddresses(survivor)) {
                cluster.oracle.reportUnlessExempt(
                        "recovery", KnownLimitation.UNMATCHED_ADDRESSES, () -> survivor + " is refused");
            } else {
                checkRecovery(survivor);
                checkLeaks(survivor);
            }
        }
        cluster.statistics.faultRunLeaseCount = cluster.statistics.leaseCount;
        return cluster.statistics;
    }

    private void startClient() {
        long leaseMillis = leaseNanos / MILLISECOND;
        SimClient client = cluster.startDriftingClient(
                mixedLeases
                        ? settings.withLease(random.nextLogUniform(leaseMillis / 2, 3 * leaseMillis) * MILLISECOND)
                        : settings,
                wrongClocks ? FaultInjector.pickClockStepNanos(random, leaseNanos) : 0);
        if (random.isOneIn(3)) {
            // One further fault can affect a holder only if it has a bare majority.
            for (int i = (client.transports.size() - 1) / 2; i > 0; i--) {
                SimTransport transport = random.pickElement(client.transports);
                long delayNanos = random.isOneIn(2) ? 0 : 30 * MILLISECOND;
                scheduler.schedule(delayNanos, transport::partition);
                scheduler.schedule(delayNanos + random.nextLong(2 * leaseNanos), transport::restore);
            }
        }
        workload.addCallers(client);
    }

    /** Replaces some of the old clients, each at its own time. The others run until the faults end. */
    private void scheduleRollingDeploy(NodeListChange change, long durationNanos) {
        cluster.statistics.addCoverage("list change with faults", change);
        cluster.allowStartupFailures();
        for (int i = random.nextInt(1, 3); i > 0; i--) {
            scheduler.schedule(random.nextLong(durationNanos * 2 / 3), () -> {
                settings = change.createNewSettings(cluster, leaseNanos);
                startClient();
                SimClient replaced = cluster.clients.getFirst();
                if (random.isOneIn(2)) {
                    replaced.loop.scheduleInProcess(random.nextLong(durationNanos / 3), replaced::close);
                }
            });
        }
    }

    /** Crashes all clients but one that has the final node list, and perhaps kills a minority of the nodes. */
    private SimClient keepOneClient() {
        List<SimClient> candidates = cluster.clients.stream()
                .filter(client -> client.isReady()
                        && client.settings.withLease(leaseNanos).equals(settings))
                .toList();
        SimClient survivor =
                candidates.isEmpty() ? cluster.startDriftingClient(settings, 0) : random.pickElement(candidates);
        List.copyOf(cluster.clients).stream()
                .filter(client -> client != survivor)
                .forEach(SimClient::crash);
        List.copyOf(survivor.openAcquires).forEach(SimAcquire::cancel);
        List.copyOf(survivor.openAcquires).forEach(SimAcquire::close);
        // During a list change, a quorum may need every node that the lists share.
        for (int i = listChange == null ? random.nextInt(0, (cluster.nodes.size() - 1) / 2) : 0; i > 0; i--) {
            random.pickElement(cluster.nodes).kill(false);
        }
        return survivor;
    }

    /** The client cannot tell the old list from one with other nodes. It must say so, and may then stay unavailable. */
    private boolean isRefusedForUnmatchedAddresses(SimClient survivor) {
        if (listChange != NodeListChange.OTHER_ADDRESSES || !hasUnmatchableRegistration()) {
            return false;
        }
        scheduler.runFor(RECONNECT_NANOS + RETIREMENT_NANOS);
        return survivor.getStartupFailure() != null
                || survivor.getStatus().warnings().stream().anyMatch(warning -> warning.contains("safe quorum"));
    }

    /** Returns whether a node stores the old addresses without the present run ids of a majority. */
    private boolean hasUnmatchableRegistration() {
        List<String> runIds =
                cluster.nodes.stream().map(node -> node.getServer().runId()).toList();
        return cluster.nodes.stream()
                .flatMap(node -> node.getDataSet().getStateField("lists").lines())
                .filter(line -> !line.contains(settings.addressPrefix()))
                .anyMatch(line -> Stream.of(line.split("[ ,]", -1))
                                .filter(runIds::contains)
                                .count()
                        < settings.getMajority());
    }

    private void checkRecovery(SimClient survivor) {
        long recordNanos = Math.max(cluster.limitations.getMaxLeaseNanos(), workload.maxHoldAtLeastNanos);
        recordNanos += recordNanos / 45;
        long timeoutNanos = recordNanos + RECONNECT_NANOS + (listChange == null ? 0 : RETIREMENT_NANOS);
        long startNanos = scheduler.getNanos();
        acquireAllKeys(survivor, timeoutNanos, 0);
        if (listChange == null) {
            cluster.statistics.addMaximum(
                    "recovery after faults, beyond one lease, ms",
                    (scheduler.getNanos() - startNanos - recordNanos) / MILLISECOND);
        }
        scheduler.expectWithin(
                timeoutNanos,
                () -> settings.nodes().stream().allMatch(node -> !node.isUp() || survivor.hasVoter(node)),
                "admission",
                () -> "not all nodes vote: " + survivor.getStatus().nodes());
        reservations.checkReservations(survivor, timeoutNanos);
    }

    private void acquireAllKeys(SimClient client, long timeoutNanos, long holdNanos) {
        List<SimAcquire> probes = workload.keys.stream()
                .map(key -> client.acquire(AcquireSpec.waitFor(key)))
                .toList();
        scheduler.expectWithin(
                timeoutNanos,
                () -> probes.stream().allMatch(SimAcquire::wasGranted),
                "recovery",
                () -> "not granted: "
                        + probes.stream().filter(probe -> !probe.wasGranted()).toList());
        scheduler.runFor(holdNanos);
        probes.forEach(SimAcquire::close);
    }

    private void checkLeaks(SimClient survivor) {
        // A lock key whose state was lost is in no lock table, so it goes only with its TTL or its next use.
        acquireAllKeys(survivor, RECONNECT_NANOS, 250 * MILLISECOND);
        long timeoutNanos = 3 * cluster.limitations.getMaxLeaseNanos() + workload.maxHoldAtLeastNanos + RECONNECT_NANOS;
        LeakChecker.expectNoLeaks(cluster, settings.nodes(), reservations.getReservedKeys(), timeoutNanos);
    }
}
