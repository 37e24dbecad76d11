package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.Node;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.spi.EventLoop;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sends one acquire request, first to some nodes and then to the others, until its votes decide. */
final class AcquireRound implements HedgedRequest {
    /** How long a round that a quorum has answered, without deciding it, waits for the other nodes. */
    private static final long SLOW_NODE_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Receives a round's events. */
    interface Listener {
        /** Called for each response, also after the result. */
        void onNodeResponse(AcquireAttempt attempt, NodeAttemptState nodeState, NodeResponse response);

        void onVoteResult(VoteResult result);
    }

    private final AcquireAttempt attempt;
    private final NodeRequest.Acquire request;
    private final VoteCounter votes;
    private final QuorumSelector selector;
    private final EventLoop loop;
    private final Listener listener;
    private final long sentNanos;
    private final int allNodes;

    private EventLoop.@Nullable Timer timeout;
    private int firstNodes;
    private int askedNodes;
    private boolean voting = true;
    private boolean cancelled;

    AcquireRound(
            AcquireAttempt attempt,
            NodeRequest.Acquire request,
            VoteCounter votes,
            QuorumSelector selector,
            EventLoop loop,
            Listener listener) {
        this.attempt = attempt;
        this.request = request;
        this.votes = votes;
        this.selector = selector;
        this.loop = loop;
        this.listener = listener;
        this.sentNanos = loop.nanoTime();
        this.allNodes = (int) ((1L << attempt.getNodeStates().size()) - 1);
    }

    void start(InitialFanOut fanOut) {
        firstNodes = selector.selectFirstNodes(sentNanos, fanOut);
        if (firstNodes == allNodes) {
            sendTo(allNodes);
            return;
        }
        selector.scheduleHedge(this, sentNanos);
        // A release goes to this node last, so the others are free by the time that it notifies the waiter.
        sendTo(fanOut == InitialFanOut.ONE_NODE ? Integer.highestOneBit(firstNodes) : firstNodes);
    }

    /** The first nodes are slow, or the lock is held for long enough to be worth recording on every node. */
    @Override
    public void sendToRemainingNodes() {
        if (cancelled) {
            return;
        }
        for (NodeAttemptState nodeState : attempt.getNodeStates()) {
            if (voting && nodeState.isAwaitingResponse()) {
                nodeState.getNode().getChannel().getLatency().markSlow();
            }
        }
        sendTo(allNodes);
    }

    /** Sends no more requests, and reports no result. */
    void cancel() {
        cancelled = true;
        endVote();
    }

    private void sendTo(int nodes) {
        int newNodes = nodes & ~askedNodes;
        askedNodes |= nodes;
        for (NodeAttemptState nodeState : attempt.getNodeStates()) {
            Node node = nodeState.getNode();
            if ((newNodes & node.getMask()) == 0) {
                continue;
            }
            if (node.isUp()) {
                nodeState.send(request, response -> onResponse(nodeState, response));
            } else {
                votes.addResponse(node, node.getFailure());
            }
        }
        decide(false);
    }

    private void onResponse(NodeAttemptState nodeState, NodeResponse response) {
        attempt.recordResponse(nodeState.getNode(), response, sentNanos);
        listener.onNodeResponse(attempt, nodeState, response);
        votes.addResponse(nodeState.getNode(), response);
        decide(false);
    }

    private void decide(boolean timedOut) {
        if (!voting) {
            return;
        }
        boolean askedFirstNodes = (firstNodes & ~askedNodes) == 0;
        VoteResult result = !askedFirstNodes && votes.hasBusyVote()
                ? new VoteResult.Busy(votes.createRefusal())
                : votes.computeResult(timedOut);
        if (result != null) {
            endVote();
            cancelled = !(result instanceof VoteResult.Granted);
            selector.recordRoundDuration(loop.nanoTime() - sentNanos);
            listener.onVoteResult(result);
        } else if (askedNodes != allNodes) {
            if (votes.getRespondedNodes() == askedNodes) {
                sendTo(askedFirstNodes ? allNodes : firstNodes);
            }
        } else if (timeout == null && votes.hasQuorumOfVotes()) {
            timeout = loop.schedule(SLOW_NODE_TIMEOUT_NANOS, () -> decide(true));
        }
    }

    private void endVote() {
        voting = false;
        if (timeout != null) {
            timeout.cancel();
        }
    }
}
