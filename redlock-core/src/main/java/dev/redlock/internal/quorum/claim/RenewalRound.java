package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.Membership;
import dev.redlock.internal.quorum.membership.Node;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Writes a holder's next record on the nodes. It re-creates missing records, which keeps a lease through restarts. */
final class RenewalRound {

    /** How a round ended. */
    sealed interface Result {
        /** A quorum of voters has the record. */
        record Confirmed() implements Result {}

        record Unconfirmed(int confirmingVoterCount) implements Result {}
    }

    private final AcquireAttempt attempt;
    private final Membership membership;
    private final long sentNanos;
    private final Runnable onResponse;
    private final Consumer<Result> onResult;

    private int pendingNodes;
    private int confirmingVoters;
    private boolean completed;

    /** {@code onResponse} follows each response, after the attempt has recorded it. */
    RenewalRound(
            AcquireAttempt attempt,
            Membership membership,
            long sentNanos,
            Runnable onResponse,
            Consumer<Result> onResult) {
        this.attempt = attempt;
        this.membership = membership;
        this.sentNanos = sentNanos;
        this.onResponse = onResponse;
        this.onResult = onResult;
    }

    /** Sends to each node that is up and matches {@code filter}. */
    void start(Predicate<NodeAttemptState> filter, Function<Node, NodeRequest.Renew> requests) {
        for (NodeAttemptState nodeState : attempt.getNodeStates()) {
            Node node = nodeState.getNode();
            if (node.isUp() && filter.test(nodeState)) {
                pendingNodes |= node.getMask();
                nodeState.send(requests.apply(node), response -> count(node, response));
            }
        }
        decide();
    }

    private void count(Node node, NodeResponse response) {
        attempt.recordResponse(node, response, sentNanos);
        onResponse.run();
        pendingNodes &= ~node.getMask();
        confirmingVoters |= response instanceof NodeResponse.Recorded && node.isVote(response) ? node.getMask() : 0;
        decide();
    }

    private void decide() {
        boolean confirmed = membership.getQuorumRule().isQuorum(confirmingVoters);
        if (!completed && (confirmed || pendingNodes == 0)) {
            completed = true;
            onResult.accept(
                    confirmed ? new Result.Confirmed() : new Result.Unconfirmed(Integer.bitCount(confirmingVoters)));
        }
    }
}
