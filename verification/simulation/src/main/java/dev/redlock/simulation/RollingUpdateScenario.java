package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.HOUR;
import static dev.redlock.simulation.EventScheduler.MILLISECOND;
import static dev.redlock.simulation.EventScheduler.SECOND;

import dev.redlock.simulation.Workload.CallerBehavior;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;

/** Planned operations under load. They must lose no lease or reservation, cause no outage, and need no exemption. */
final class RollingUpdateScenario {

    /** The time for a few heartbeat rounds. */
    private static final long HEARTBEATS_NANOS = 3 * SECOND;

    private final SimCluster cluster;
    private final EventScheduler scheduler;
    private final SeededRandom random;
    private final Workload workload;
    private final ReservationWorkload reservations;
    private final long leaseNanos;

    RollingUpdateScenario(EventScheduler scheduler, SeededRandom random, int nodeCount) {
        this.scheduler = scheduler;
        this.random = random;
        this.cluster = SimCluster.createWithLowJitter(scheduler, random, nodeCount);
        cluster.oracle.expectNoFaults();
        this.leaseNanos = random.nextInt(5, 15) * 100L * MILLISECOND;
        long maxHoldNanos = random.nextLogUniform(leaseNanos / 2, 4 * leaseNanos);
        this.workload = new Workload(
                cluster, random.nextInt(1, 3), EnumSet.allOf(CallerBehavior.class), maxHoldNanos, 2 * leaseNanos);
        this.reservations = new ReservationWorkload(cluster);
    }

    /** Restarts one node after the other without its data, each when the previous one votes again. */
    RunStatistics runRollingRestart() {
        cluster.statistics.addCoverage("run with a rolling restart");
        ClientSettings settings = new ClientSettings(cluster.nodes, leaseNanos);
        List<SimClient> clients = startInitialClients(settings);
        for (SimNode node : cluster.nodes) {
            node.restartEmpty();
            scheduler.expectWithin(
                    leaseNanos + HEARTBEATS_NANOS,
                    () -> clients.stream().allMatch(client -> client.hasVoter(node)),
                    "admission",
                    () -> node + " does not vote after its restart");
            scheduler.runFor(random.nextLogUniform(50 * MILLISECOND, leaseNanos));
        }
        return finishRun(clients.getFirst());
    }

    /** Replaces one client after the other with one that has the new list. */
    RunStatistics runListChange(NodeListChange change) {
        cluster.statistics.addCoverage("list change without faults", change);
        ClientSettings oldSettings = change.createOldSettings(cluster, leaseNanos);
        ClientSettings newSettings = change.createNewSettings(cluster, leaseNanos);
        List<SimClient> oldClients = startInitialClients(oldSettings);
        if (!change.hasSafeQuorum()) {
            expectRejection(newSettings);
            return finishRun(oldClients.getFirst());
        }
        // With tokens ahead of every clock, only the token floor can keep them rising.
        if (random.isOneIn(2)) {
            cluster.stepAllClocks(-HOUR);
        }
        for (SimClient oldClient : oldClients) {
            SimClient newClient = startClient(newSettings);
            if (oldSettings.hasOtherNodesThan(newSettings)
                    && newClient.getStatus().warnings().isEmpty()) {
                scheduler.reportViolation("list-change", newClient + " has no warning while " + oldClient + " runs");
            }
            reservations.startRandomJob();
            scheduler.runFor(random.nextLong(leaseNanos));
            stopClient(oldClient);
        }
        scheduler.expectWithin(
                5 * SECOND + 2 * leaseNanos + 2 * HEARTBEATS_NANOS,
                () -> cluster.clients.stream()
                        .allMatch(client -> client.getStatus().warnings().isEmpty()),
                "list-change",
                () -> "not complete: "
                        + cluster.clients.stream()
                                .map(client -> client.getStatus().warnings())
                                .toList());
        shutDownOldNodes(oldSettings, newSettings);
        // A new process knows only what the nodes store.
        return finishRun(startClient(newSettings));
    }

    private List<SimClient> startInitialClients(ClientSettings settings) {
        settings.nodes().forEach(SimNode::initializeAsVoter);
        List<SimClient> clients = new ArrayList<>();
        for (int i = random.nextInt(1, 2); i > 0; i--) {
            clients.add(startClient(settings));
        }
        reservations.startRandomJob();
        scheduler.runFor(100 * MILLISECOND + random.nextLong(leaseNanos));
        return clients;
    }

    private SimClient startClient(ClientSettings settings) {
        SimClient client = cluster.startDriftingClient(settings, 0);
        cluster.expectReady(client, 2 * leaseNanos + HEARTBEATS_NANOS);
        workload.addCallers(client);
        return client;
    }

    /** Lets the client's callers finish. Some processes then exit without closing the client. */
    private void stopClient(SimClient client) {
        workload.removeCallers(client);
        scheduler.expectWithin(
                60 * SECOND, client.openAcquires::isEmpty, "deadlock", () -> "still open: " + client.openAcquires);
        if (random.isOneIn(4)) {
            scheduler.runFor(300 * MILLISECOND);
            client.crash();
        } else {
            client.close();
            scheduler.expectWithin(
                    SECOND,
                    () -> client.getState() == SimClient.State.CLOSED,
                    "close",
                    () -> client + " is not closed");
        }
    }

    private void expectRejection(ClientSettings settings) {
        cluster.allowStartupFailures();
        SimClient client = cluster.startDriftingClient(settings, 0);
        scheduler.expectWithin(
                leaseNanos + HEARTBEATS_NANOS,
                () -> client.getStartupFailure() != null && !cluster.clients.contains(client),
                "list-change",
                () -> client + " has no safe quorum, but is " + client.getState());
    }

    /** Once the change is complete, the removed nodes and any minority of the new list are dispensable. */
    private void shutDownOldNodes(ClientSettings oldSettings, ClientSettings newSettings) {
        workload.stopAllCallers();
        cluster.expectIdle();
        scheduler.expectWithin(
                leaseNanos + HEARTBEATS_NANOS,
                () -> newSettings.nodes().stream().allMatch(SimNode::isVoter),
                "admission",
                () -> "a node of the new list does not vote");
        List.copyOf(cluster.clients).forEach(this::stopClient);
        int spareCount = newSettings.nodes().size() - newSettings.getMajority();
        for (SimNode node : oldSettings.nodes()) {
            if (!newSettings.nodes().contains(node) || spareCount-- > 0) {
                node.kill(false);
            }
        }
    }

    private RunStatistics finishRun(SimClient client) {
        workload.stopAllCallers();
        cluster.expectIdle();
        workload.keys.forEach(key -> {
            SimAcquire probe = client.acquire(AcquireSpec.waitFor(key));
            probe.setCompletionListener(probe::close);
        });
        cluster.expectIdle();
        reservations.checkReservations(client, leaseNanos);
        cluster.expectIdle();
        return cluster.statistics;
    }
}
