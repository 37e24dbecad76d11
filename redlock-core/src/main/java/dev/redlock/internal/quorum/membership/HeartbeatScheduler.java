package dev.redlock.internal.quorum.membership;

import dev.redlock.internal.quorum.transport.NodeResponse.Failure;
import dev.redlock.internal.quorum.transport.NodeResponse.HeartbeatAck;
import dev.redlock.internal.quorum.transport.NodeResponse.NodeCountConflict;
import dev.redlock.spi.EventLoop;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends heartbeat rounds, one at a time, and a heartbeat to each node that has a new connection or a stale session. */
final class HeartbeatScheduler implements Membership.Listener {
    private static final long ROUND_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long RECOVERY_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Receives the results of heartbeats. */
    interface Listener {
        /** Called before the node's state follows the acknowledgement, so that its votes count only afterwards. */
        default void onHeartbeatAck(Node node, HeartbeatAck ack, long sentNanos) {}

        /** Called once in a round, as soon as a quorum of voters has responded. */
        default void onVoterQuorum(HeartbeatRound round) {}

        default void onRoundEnd(HeartbeatRound round) {}
    }

    private final Membership membership;
    private final EventLoop loop;
    private final HeartbeatFactory heartbeats;
    private final List<Listener> listeners = new ArrayList<>();
    private final @Nullable NodeCountConflict[] nodeCountConflicts;

    private EventLoop.Timer timer = EventLoop.Timer.NONE;
    private @Nullable OpenRound openRound;
    private @Nullable String confirmedConflict;
    private boolean roundRequested;
    private boolean stopped;

    HeartbeatScheduler(Membership membership, EventLoop loop, HeartbeatFactory heartbeats) {
        this.membership = membership;
        this.loop = loop;
        this.heartbeats = heartbeats;
        this.nodeCountConflicts = new NodeCountConflict[membership.getNodes().size()];
    }

    void addListener(Listener listener) {
        listeners.add(listener);
    }

    /** Returns whether a node refuses this client because of a client of version 0.1.0, which may have stopped. */
    boolean hasNodeCountConflict() {
        return Arrays.stream(nodeCountConflicts).anyMatch(Objects::nonNull);
    }

    /** Returns a message if such a client has proved to be running. */
    @Nullable
    String getConfirmedNodeCountConflict() {
        return confirmedConflict;
    }

    /** Starts the next round as soon as none is open. */
    void triggerRound() {
        roundRequested = openRound != null;
        if (openRound == null && !stopped) {
            timer.cancel();
            openRound = new OpenRound();
            openRound.start();
        }
    }

    /** Removes this client from its registration on each connected node. All of its leases must be invalid. */
    void stop() {
        stopped = true;
        timer.cancel();
        for (Node node : membership.getNodes()) {
            node.getChannel().send(heartbeats.createHeartbeat(node, true), _ -> {});
        }
    }

    @Override
    public void onHeartbeatRequired(Node node) {
        if (!stopped) {
            sendHeartbeat(node, _ -> triggerRound());
        }
    }

    private void sendHeartbeat(Node node, Consumer<Boolean> onAcknowledged) {
        long sentNanos = loop.nanoTime();
        // A heartbeat that found no connection says nothing about one that is made before the failure is delivered.
        boolean connected = node.getChannel().isConnected();
        node.getChannel().send(heartbeats.createHeartbeat(node, false), response -> {
            NodeCountConflict previousConflict = nodeCountConflicts[node.getIndex()];
            nodeCountConflicts[node.getIndex()] = null;
            switch (response) {
                case HeartbeatAck ack -> {
                    listeners.forEach(listener -> listener.onHeartbeatAck(node, ack, sentNanos));
                    node.onHeartbeatAck(ack);
                }
                case NodeCountConflict conflict -> onNodeCountConflict(node, conflict, previousConflict);
                case Failure failure
                when connected && node.getChannel().isConnected() -> node.transitionToDown(failure);
                default -> {}
            }
            onAcknowledged.accept(response instanceof HeartbeatAck);
        });
    }

    private void onNodeCountConflict(Node node, NodeCountConflict conflict, @Nullable NodeCountConflict previous) {
        nodeCountConflicts[node.getIndex()] = conflict;
        String message = node.getAddress() + " is in use by clients of version 0.1.0 that list " + conflict.nodeCount()
                + " nodes, but this one lists " + nodeCountConflicts.length
                + ". Their majorities need not overlap. Upgrade all clients before you change the list.";
        if (previous != null && !previous.equals(conflict)) {
            confirmedConflict = message;
        }
        node.transitionToDown(new Failure(message));
    }

    private final class OpenRound {
        private final long startNanos = loop.nanoTime();
        private int pendingCount = membership.getNodes().size();
        private int respondedNodes;
        private int voters;
        private boolean quorumReported;

        void start() {
            // A heartbeat waits for the batch in flight, and then takes a round trip of its own.
            long roundTripNanos = membership.getNodes().stream()
                    .mapToLong(node -> node.getChannel().getLatency().getMeasuredRoundTripNanos())
                    .max()
                    .orElseThrow();
            timer = loop.schedule(
                    ROUND_TIMEOUT_NANOS + Math.min(2 * ROUND_TIMEOUT_NANOS, 2 * roundTripNanos), this::end);
            membership.getNodes().forEach(node -> sendHeartbeat(node, acknowledged -> count(node, acknowledged)));
        }

        private void count(Node node, boolean acknowledged) {
            if (openRound != this || stopped) {
                return;
            }
            if (acknowledged) {
                respondedNodes |= node.getMask();
                voters |= node.isVoter() ? node.getMask() : 0;
                if (!quorumReported && membership.getQuorumRule().isQuorum(voters)) {
                    quorumReported = true;
                    listeners.forEach(listener -> listener.onVoterQuorum(getResult()));
                }
            }
            if (--pendingCount == 0) {
                end();
            }
        }

        private HeartbeatRound getResult() {
            return new HeartbeatRound(startNanos, respondedNodes, voters);
        }

        private void end() {
            timer.cancel();
            openRound = null;
            listeners.forEach(listener -> listener.onRoundEnd(getResult()));
            boolean recovering = membership.selectNodes(node -> node.isUp() && !node.isVoter()) != 0;
            long delayNanos = roundRequested ? 0 : recovering ? RECOVERY_INTERVAL_NANOS : INTERVAL_NANOS;
            timer = loop.schedule(delayNanos, HeartbeatScheduler.this::triggerRound);
        }
    }
}
