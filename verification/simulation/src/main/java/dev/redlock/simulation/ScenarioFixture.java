package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.MILLISECOND;
import static dev.redlock.simulation.EventScheduler.SECOND;

import java.util.List;
import java.util.function.BooleanSupplier;

/** A cluster without randomness, for scripted runs: exact clocks, 1 ms for every message, and nodes that vote. */
final class ScenarioFixture {

    static final String KEY = "a";
    static final AcquireSpec WAIT = AcquireSpec.waitFor(KEY);
    static final AcquireSpec TRY_ONCE = AcquireSpec.tryOnce(KEY);

    private static final int NODE_COUNT = 5;

    final SimCluster cluster;
    final EventScheduler scheduler;

    /** The node list of the clients that start from now on. */
    private List<SimNode> listedNodes;

    private String addressPrefix = "";

    ScenarioFixture(EventScheduler scheduler) {
        this(scheduler, MILLISECOND);
    }

    ScenarioFixture(EventScheduler scheduler, long latencyNanos) {
        this.scheduler = scheduler;
        this.cluster = new SimCluster(scheduler, new SeededRandom(0), NODE_COUNT, latencyNanos, 0);
        cluster.nodes.forEach(SimNode::initializeAsVoter);
        listedNodes = cluster.getNodes(0, 1, 2);
    }

    SimNode getNode(int index) {
        return cluster.nodes.get(index);
    }

    List<SimNode> getListedNodes() {
        return listedNodes;
    }

    void setNodeList(int... indexes) {
        listedNodes = cluster.getNodes(indexes);
    }

    void useOtherAddresses() {
        addressPrefix = "alias-";
    }

    /** Starts a client that cannot reach the nodes at the given indexes of its list, and lets it connect. */
    SimClient startClient(long leaseMillis, int... unreachableIndexes) {
        SimClient client =
                cluster.startClient(new ClientSettings(listedNodes, addressPrefix, leaseMillis * MILLISECOND), 1, 0);
        disconnect(client, unreachableIndexes);
        runForMillis(20);
        return client;
    }

    void disconnect(SimClient client, int... indexes) {
        for (int index : indexes) {
            client.getTransport(index).disconnect();
        }
    }

    void runForMillis(long millis) {
        scheduler.runFor(millis * MILLISECOND);
    }

    void runUntil(BooleanSupplier condition) {
        scheduler.expectWithin(30 * SECOND, condition, "schedule", () -> "a step's condition did not become true");
    }

    void checkState(boolean condition, String description) {
        scheduler.expectWithin(0, () -> condition, "schedule", () -> "expected that " + description);
    }

    SimAcquire acquireLock(SimClient client) {
        return acquireLock(client, WAIT);
    }

    SimAcquire acquireLock(SimClient client, AcquireSpec spec) {
        SimAcquire acquire = awaitResult(client.acquire(spec));
        checkState(acquire.isValid(), acquire + " is valid");
        return acquire;
    }

    /** The client then holds the lock, and renews nothing. */
    void acquireAndPause(SimClient client) {
        acquireLock(client);
        client.pause();
    }

    SimAcquire awaitResult(SimAcquire acquire) {
        runUntil(() -> !acquire.isWaiting());
        return acquire;
    }

    void expectGrantWithin(long millis, String invariant, SimAcquire acquire) {
        scheduler.expectWithin(
                millis * MILLISECOND, acquire::isValid, invariant, () -> acquire + " is " + acquire.state);
    }

    /** The client waits for the key for this long, and must not get it. */
    void expectNoGrantFor(long millis, SimClient client) {
        SimAcquire acquire = client.acquire(WAIT);
        runForMillis(millis);
        checkState(acquire.isWaiting(), acquire + " still waits");
        acquire.cancel();
    }

    /** Takes the requests that the action causes out of the network, resets their connections, and returns them. */
    List<Runnable> interceptRequests(SimClient client, Runnable action) {
        client.transports.forEach(SimTransport::blockRequests);
        action.run();
        runForMillis(5);
        List<Runnable> deliveries = client.transports.stream()
                .flatMap(transport -> transport.requests.takeBuffered().stream())
                .toList();
        client.transports.forEach(SimTransport::restore);
        client.transports.forEach(SimTransport::resetConnection);
        runForMillis(50);
        return deliveries;
    }
}
