package dev.redlock.internal.quorum.membership;

import dev.redlock.internal.quorum.transport.NodeTransport;
import dev.redlock.spi.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** This client's nodes, and the rule that decides which sets of them are a quorum. */
public final class Membership {

    /** Receives the events of all nodes. */
    public interface Listener {
        /** The node has a new connection, or has reported that the client's session is stale. */
        default void onHeartbeatRequired(Node node) {}

        /** A node may lack records of this client's leases. */
        default void onRecordsInDoubt() {}

        /** A node's state has changed. */
        default void onStateChanged() {}

        default void onQuorumRuleChanged() {}

        /** A key that this queue entry waits for was released. With null, notifications may have been lost. */
        default void onNotification(int nodeIndex, @Nullable String queueEntry) {}
    }

    private final List<Node> nodes = new ArrayList<>();
    private final List<Listener> listeners = new ArrayList<>();
    private QuorumRule quorumRule;
    private @Nullable String listConflict;
    private @Nullable String duplicateServer;

    public Membership(List<NodeTransport> transports, EventLoop loop) {
        Node.Listener nodeListener = new NodeListener();
        transports.forEach(transport -> nodes.add(new Node(nodes.size(), transport, loop, nodeListener)));
        quorumRule = new QuorumRule(nodes.size(), List.of());
    }

    public void addListener(Listener listener) {
        listeners.add(listener);
    }

    public List<Node> getNodes() {
        return nodes;
    }

    public List<Node> getNodes(int mask) {
        return nodes.stream().filter(node -> (mask & node.getMask()) != 0).toList();
    }

    /** Returns the set of the nodes that match. */
    public int selectNodes(Predicate<Node> condition) {
        int mask = 0;
        for (Node node : nodes) {
            mask |= condition.test(node) ? node.getMask() : 0;
        }
        return mask;
    }

    public QuorumRule getQuorumRule() {
        return quorumRule;
    }

    /** Returns why no quorum is safe beside another node list, or null if one is or may prove to be. */
    public @Nullable String getListConflict() {
        return listConflict;
    }

    /** Returns a message if two of the addresses have led to one server. */
    @Nullable
    String getDuplicateServer() {
        return duplicateServer;
    }

    void setQuorumRule(QuorumRule rule, @Nullable String conflict) {
        listConflict = conflict;
        if (!rule.equals(quorumRule)) {
            quorumRule = rule;
            listeners.forEach(Listener::onQuorumRuleChanged);
        }
    }

    private final class NodeListener implements Node.Listener {
        @Override
        public @Nullable String checkRunId(Node node, String runId) {
            // A disconnected node keeps its run id, or its grants could be counted again under the other address.
            for (Node other : nodes) {
                if (other.getIndex() != node.getIndex() && runId.equals(other.getRunId())) {
                    duplicateServer = other.getAddress() + " and " + node.getAddress()
                            + " are the same Redis server, which must not vote twice. List each server once.";
                    return duplicateServer;
                }
            }
            return null;
        }

        @Override
        public void onHeartbeatRequired(Node node) {
            listeners.forEach(listener -> listener.onHeartbeatRequired(node));
        }

        @Override
        public void onRecordsInDoubt() {
            listeners.forEach(Listener::onRecordsInDoubt);
        }

        @Override
        public void onStateChanged() {
            listeners.forEach(Listener::onStateChanged);
        }

        @Override
        public void onNotification(int nodeIndex, @Nullable String queueEntry) {
            for (Listener listener : listeners) {
                listener.onNotification(nodeIndex, queueEntry);
            }
        }
    }
}
