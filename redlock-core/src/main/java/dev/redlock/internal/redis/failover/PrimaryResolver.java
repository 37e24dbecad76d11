package dev.redlock.internal.redis.failover;

import dev.redlock.internal.quorum.transport.NodeResponse.Failure;
import dev.redlock.internal.redis.connection.NodeAddress;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the primary, by the discovery node with the newest epoch. A wrong result costs time, and is never a grant. */
final class PrimaryResolver {
    private static final long FIRST_RESULT_TIMEOUT_SECONDS = 5;

    private final Topology topology;
    private final List<NodeAddress> seeds;
    private final Executor executor;
    private final Consumer<NodeAddress> onPrimaryChanged;
    private final Map<NodeAddress, TopologyPoller> pollers = new LinkedHashMap<>();
    private final CountDownLatch firstResult = new CountDownLatch(1);
    private volatile @Nullable TopologySnapshot current;
    private boolean closed;

    PrimaryResolver(
            Topology topology, List<NodeAddress> seeds, Executor executor, Consumer<NodeAddress> onPrimaryChanged) {
        this.topology = topology;
        this.seeds = seeds;
        this.executor = executor;
        this.onPrimaryChanged = onPrimaryChanged;
    }

    /** The last snapshot is kept while no discovery node responds, so locks go on. */
    @Nullable
    TopologySnapshot getSnapshot() {
        return current;
    }

    /** Returns once one discovery node has named the primary, or all have failed. */
    @Nullable
    TopologySnapshot awaitSnapshot() {
        try {
            var _ = firstResult.await(FIRST_RESULT_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return current;
    }

    /** Says why there is no snapshot. */
    synchronized Failure describeFailure() {
        StringJoiner reasons = new StringJoiner("; ", "no server has named the primary [", "]");
        int rejectionCount = 0;
        for (Map.Entry<NodeAddress, TopologyPoller> entry : pollers.entrySet()) {
            Failure failure = Objects.requireNonNullElse(entry.getValue().getFailure(), new Failure("no response yet"));
            reasons.add(entry.getKey() + ": " + failure.reason());
            rejectionCount += failure.permanent() ? 1 : 0;
        }
        return new Failure(reasons.toString(), rejectionCount > pollers.size() / 2);
    }

    /** Polls every discovery node now. The first call starts the pollers. */
    synchronized void triggerPoll() {
        if (pollers.isEmpty() && !closed) {
            updatePollers(List.of());
        } else {
            pollers.values().forEach(TopologyPoller::triggerPoll);
        }
    }

    synchronized void close() {
        closed = true;
        firstResult.countDown();
        pollers.values().forEach(this::stopPoller);
    }

    private void onPollResult() {
        NodeAddress newPrimary = selectSnapshot();
        // Outside the monitor, because the listener may run the client's event loop.
        if (newPrimary != null) {
            onPrimaryChanged.accept(newPrimary);
        }
    }

    /** Returns the primary if it is a new one. */
    private synchronized @Nullable NodeAddress selectSnapshot() {
        TopologySnapshot newest = null;
        for (Map.Entry<NodeAddress, TopologyPoller> entry : pollers.entrySet()) {
            TopologySnapshot next = entry.getValue().getSnapshot();
            if (next != null
                    && !isOtherCluster(entry.getKey(), next)
                    && (newest == null || isPreferred(next, newest))) {
                newest = next;
            }
        }
        if (closed || newest == null) {
            if (pollers.values().stream().allMatch(poller -> poller.getFailure() != null)) {
                firstResult.countDown();
            }
            return null;
        }
        TopologySnapshot previous = current;
        current = newest;
        firstResult.countDown();
        updatePollers(newest.discoveryNodes());
        return previous != null && previous.primary().isSameServer(newest.primary()) ? null : newest.primary();
    }

    /** An address that a member once had may have passed to another cluster, whose locks exclude none of ours. */
    private boolean isOtherCluster(NodeAddress discoveryNode, TopologySnapshot snapshot) {
        TopologySnapshot known = current;
        return known != null
                && !seeds.contains(discoveryNode)
                && Collections.disjoint(known.memberIds(), snapshot.memberIds());
    }

    /** Within one epoch, more replicas are the safer assumption. */
    private static boolean isPreferred(TopologySnapshot a, TopologySnapshot b) {
        return a.epoch() > b.epoch() || (a.epoch() == b.epoch() && a.replicaCount() > b.replicaCount());
    }

    private void updatePollers(List<NodeAddress> discoveredNodes) {
        Set<NodeAddress> addresses = new LinkedHashSet<>(seeds);
        discoveredNodes.stream()
                .filter(node -> seeds.stream().noneMatch(node::isSameServer))
                .forEach(addresses::add);
        for (NodeAddress address : List.copyOf(pollers.keySet())) {
            if (!addresses.contains(address)) {
                stopPoller(Objects.requireNonNull(pollers.remove(address)));
            }
        }
        for (NodeAddress address : addresses) {
            if (!pollers.containsKey(address)) {
                TopologyPoller poller = new TopologyPoller(topology, address, this::onPollResult);
                pollers.put(address, poller);
                executor.execute(poller::run);
            }
        }
    }

    /** Closing a TLS socket writes to it, which the caller must not wait for. */
    private void stopPoller(TopologyPoller poller) {
        executor.execute(poller::close);
    }
}
