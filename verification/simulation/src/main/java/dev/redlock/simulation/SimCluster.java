package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.MICROSECOND;
import static dev.redlock.simulation.EventScheduler.MILLISECOND;
import static dev.redlock.simulation.EventScheduler.SECOND;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The nodes, clients and network of one run, and their oracle. */
final class SimCluster {

    final EventScheduler scheduler;
    final SeededRandom random;
    final LimitationTracker limitations;
    final RunStatistics statistics = new RunStatistics();
    final Oracle oracle;
    final List<SimNode> nodes = new ArrayList<>();

    /** The clients that have not terminated. */
    final List<SimClient> clients = new ArrayList<>();

    private final long latencyNanos;
    private final long jitterNanos;
    private int startedClientCount;
    private long fleetClockErrorNanos;
    private boolean startupMayFail;

    /** A message takes {@code latencyNanos} and up to {@code jitterNanos} more, in each direction. */
    SimCluster(EventScheduler scheduler, SeededRandom random, int nodeCount, long latencyNanos, long jitterNanos) {
        this.scheduler = scheduler;
        this.random = random;
        this.limitations = new LimitationTracker(scheduler);
        this.oracle = new Oracle(scheduler, limitations, statistics);
        this.latencyNanos = latencyNanos;
        this.jitterNanos = jitterNanos;
        statistics.addCoverage("run on " + nodeCount + " nodes");
        for (int i = 0; i < nodeCount; i++) {
            nodes.add(new SimNode("n" + i, scheduler, limitations));
        }
    }

    /** Creates a cluster for a run that checks timing. */
    static SimCluster createWithLowJitter(EventScheduler scheduler, SeededRandom random, int nodeCount) {
        long jitterNanos = random.nextLogUniform(MICROSECOND, 2 * MILLISECOND);
        return new SimCluster(scheduler, random, nodeCount, 200 * MICROSECOND, jitterNanos);
    }

    SimPipe createPipe() {
        return new SimPipe(scheduler, random, latencyNanos, jitterNanos);
    }

    List<SimNode> getNodes(int... indexes) {
        return Arrays.stream(indexes).mapToObj(nodes::get).toList();
    }

    /** Starts a client whose wall clock differs from the fleet's by {@code clockErrorNanos}. */
    SimClient startClient(ClientSettings settings, double clockRate, long clockErrorNanos) {
        int index = startedClientCount++;
        String name = Character.toString('A' + index % 26) + (index < 26 ? "" : index / 26);
        limitations.addSettings(settings);
        SimClient client = new SimClient(this, name, settings, clockRate, fleetClockErrorNanos + clockErrorNanos);
        clients.add(client);
        return client;
    }

    /** Starts a client whose monotonic clock is exact, or as fast or slow as assumption 1 allows. */
    SimClient startDriftingClient(ClientSettings settings, long clockErrorNanos) {
        return startClient(settings, 1 + random.nextInt(-1, 1) / 100.0, clockErrorNanos);
    }

    /** Steps the wall clocks of all nodes and clients, and of the clients that start later. */
    void stepAllClocks(long stepNanos) {
        fleetClockErrorNanos += stepNanos;
        nodes.forEach(node -> node.stepClock(stepNanos));
        clients.forEach(client -> client.stepClock(stepNanos));
    }

    /** For runs in which a client's node list may have no safe quorum. */
    void allowStartupFailures() {
        startupMayFail = true;
    }

    void onStartupFailed(SimClient client, Throwable failure) {
        statistics.addCoverage("start-up rejected");
        if (!startupMayFail || !(failure.getCause() instanceof IllegalArgumentException)) {
            scheduler.reportViolation("start-up", client + " failed to start with " + failure);
        }
    }

    /** Runs until no acquire waits and no lease is open. */
    void expectIdle() {
        scheduler.expectWithin(60 * SECOND, this::isIdle, "deadlock", () -> "still open: " + getOpenAcquires());
    }

    void expectReady(SimClient client, long timeoutNanos) {
        scheduler.expectWithin(timeoutNanos, client::isReady, "start-up", () -> client + " is " + client.getState());
    }

    private boolean isIdle() {
        for (SimClient client : clients) {
            if (!client.openAcquires.isEmpty()) {
                return false;
            }
        }
        return true;
    }

    List<SimAcquire> getOpenAcquires() {
        return clients.stream().flatMap(client -> client.openAcquires.stream()).toList();
    }
}
