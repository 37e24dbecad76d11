package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.Membership;
import dev.redlock.internal.quorum.membership.Node;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeRequest.QueueAction;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.PendingRequest;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Ends an attempt on the nodes, and completes when a quorum of voters has confirmed that or no response is pending. */
final class ReleaseRound implements HedgedRequest {
    private final AcquireAttempt attempt;
    private final Membership membership;
    private final LongConsumer onWaitersFound;
    private @Nullable Runnable onComplete;

    private int askedNodes;
    private int pendingNodes;
    private int confirmingVoters;

    /** {@code onWaitersFound} gets the newest queue timestamp of each node on which others wait for the keys. */
    ReleaseRound(AcquireAttempt attempt, Membership membership, LongConsumer onWaitersFound, Runnable onComplete) {
        this.attempt = attempt;
        this.membership = membership;
        this.onWaitersFound = onWaitersFound;
        this.onComplete = onComplete;
    }

    /**
     * Removes the attempt's records and the queue entry, also from nodes that have not responded.
     *
     * @param background whether no caller is expected to wait for the responses
     * @return whether some nodes needed no request, and could confirm in place of one that has frozen
     */
    boolean removeRecords(@Nullable QueueRegistration registration, boolean background) {
        NodeRequest withoutQueueEntry = attempt.createRelease("", QueueAction.REMOVE);
        for (NodeAttemptState nodeState : attempt.getNodeStates()) {
            Node node = nodeState.getNode();
            boolean queued = registration != null && registration.markRemoved(node);
            if (nodeState.prepareRelease() || queued) {
                NodeRequest request = registration != null && (queued || nodeState.isAwaitingResponse())
                        ? attempt.createRelease(registration.getEntry(), QueueAction.REMOVE)
                        : withoutQueueEntry;
                node.getChannel().send(new PendingRequest(request, expectResponse(node), background));
            }
        }
        completeIfDecided();
        return askedNodes != membership.getQuorumRule().getAllNodes();
    }

    /** Removes the attempt's records from every node, and makes each refuse a late write or copy of its reservation. */
    void withdrawReservation(String queueEntry) {
        NodeRequest request = attempt.createWithdrawal(queueEntry);
        for (NodeAttemptState nodeState : attempt.getNodeStates()) {
            nodeState.cancelUnsentWrite();
            nodeState.getNode().getChannel().send(request, expectResponse(nodeState.getNode()));
        }
        completeIfDecided();
    }

    /** Replaces the attempt's records with a reservation, and removes the queue entry. */
    void retainRecords(long reservedNanos, String queueEntry) {
        NodeRequest.Renew request = attempt.createRenew(attempt.createReservationRecord(reservedNanos), queueEntry, 0);
        for (NodeAttemptState nodeState : attempt.getNodeStates()) {
            if (nodeState.getNode().isUp()) {
                nodeState.send(request, expectResponse(nodeState.getNode()));
            }
        }
        completeIfDecided();
    }

    @Override
    public void sendToRemainingNodes() {
        if (onComplete == null) {
            return;
        }
        for (Node node : membership.getNodes()) {
            if ((pendingNodes & node.getMask()) != 0) {
                node.getChannel().getLatency().markSlow();
            } else if ((askedNodes & node.getMask()) == 0 && node.isUp()) {
                node.getChannel().send(attempt.createRelease("", QueueAction.REMOVE), expectResponse(node));
            }
        }
    }

    private Consumer<NodeResponse> expectResponse(Node node) {
        askedNodes |= node.getMask();
        pendingNodes |= node.getMask();
        return response -> {
            pendingNodes &= ~node.getMask();
            confirmingVoters |= response.voter() ? node.getMask() : 0;
            if (response instanceof NodeResponse.Completed completed && completed.newestQueueTimestamp() > 0) {
                onWaitersFound.accept(completed.newestQueueTimestamp());
            }
            completeIfDecided();
        };
    }

    private void completeIfDecided() {
        if (onComplete != null
                && (pendingNodes == 0 || membership.getQuorumRule().isQuorum(confirmingVoters))) {
            onComplete.run();
            onComplete = null;
        }
    }
}
