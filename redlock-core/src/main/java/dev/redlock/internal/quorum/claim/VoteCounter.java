package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.Membership;
import dev.redlock.internal.quorum.membership.Node;
import dev.redlock.internal.quorum.membership.QuorumRule;
import dev.redlock.internal.quorum.transport.LockRecord;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.NodeResponse.Busy;
import dev.redlock.internal.quorum.transport.NodeResponse.Recorded;
import dev.redlock.spi.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Counts the responses of one acquire round. */
final class VoteCounter {
    private final Membership membership;
    private final boolean queues;
    private final @Nullable NodeResponse[] responses;

    private int respondedNodes;
    private int recordingVoters;
    private int acceptingVoters;
    private int busyVoters;

    /** A claim that {@code queues} does not need to detect a split vote, because its queue entry resolves it. */
    VoteCounter(Membership membership, boolean queues) {
        this.membership = membership;
        this.queues = queues;
        this.responses = new NodeResponse[membership.getNodes().size()];
    }

    void addResponse(Node node, NodeResponse response) {
        responses[node.getIndex()] = response;
        respondedNodes |= node.getMask();
        if (!node.isVote(response)) {
            return;
        }
        if (response instanceof Recorded recorded) {
            recordingVoters |= node.getMask();
            acceptingVoters |= recorded.tokensAccepted() ? node.getMask() : 0;
        } else {
            busyVoters |= node.getMask();
        }
    }

    int getRespondedNodes() {
        return respondedNodes;
    }

    /** Returns whether enough voters have responded to decide without the others. */
    boolean hasQuorumOfVotes() {
        return membership.getQuorumRule().isQuorum(recordingVoters | busyVoters);
    }

    boolean hasBusyVote() {
        return busyVoters != 0;
    }

    /** Returns null while the result depends on other nodes. With {@code timedOut}, those are not awaited. */
    @Nullable
    VoteResult computeResult(boolean timedOut) {
        QuorumRule rule = membership.getQuorumRule();
        int pendingNodes = timedOut ? 0 : rule.getAllNodes() & ~respondedNodes;
        if (rule.isQuorum(recordingVoters)) {
            return rule.isQuorum(acceptingVoters) ? new VoteResult.Granted() : new VoteResult.TokenRejected();
        }
        if (!rule.isQuorum(recordingVoters | busyVoters | pendingNodes)) {
            return new VoteResult.Unavailable(describeUnavailability());
        }
        if (rule.isQuorum(recordingVoters | pendingNodes) || !hasQuorumOfVotes()) {
            return null;
        }
        if (queues || hasOneBlockerOnMajority(rule.getMajority())) {
            return new VoteResult.Busy(createRefusal());
        }
        return pendingNodes == 0 ? new VoteResult.Split(createRefusal()) : null;
    }

    private boolean hasOneBlockerOnMajority(int majority) {
        List<String> blockers = new ArrayList<>();
        for (NodeResponse response : responses) {
            if (response instanceof Busy busy) {
                boolean exclusive =
                        !busy.records().isEmpty() && !busy.records().getFirst().shared();
                blockers.add(exclusive ? busy.records().getFirst().owner() : describeKindOfBlocker(busy));
            }
        }
        return blockers.stream().anyMatch(blocker -> Collections.frequency(blockers, blocker) >= majority);
    }

    /** At least one node must have responded busy. */
    Refusal createRefusal() {
        int firstBusyKeyIndex = Integer.MAX_VALUE;
        long pollDelayMillis = Long.MAX_VALUE;
        long releaseDelayMillis = 0;
        for (NodeResponse response : responses) {
            if (response instanceof Busy busy) {
                firstBusyKeyIndex = Math.min(firstBusyKeyIndex, busy.firstBusyKeyIndex());
                pollDelayMillis = Math.min(pollDelayMillis, busy.pollDelayMillis());
                for (LockRecord record : busy.records()) {
                    releaseDelayMillis = Math.max(releaseDelayMillis, record.releaseDelayMillis());
                }
            }
        }
        return new Refusal(
                describeBlocker(),
                firstBusyKeyIndex,
                TimeUnit.MILLISECONDS.toNanos(releaseDelayMillis),
                TimeUnit.MILLISECONDS.toNanos(pollDelayMillis));
    }

    /** Names what blocks the claim, preferring a holder to a waiter. */
    private String describeBlocker() {
        Busy best = null;
        for (NodeResponse response : responses) {
            if (response instanceof Busy busy
                    && (best == null || (best.records().isEmpty() && !best.foreign()))) {
                best = busy;
            }
        }
        if (best == null || best.records().isEmpty()) {
            return best == null ? "held by another client" : describeKindOfBlocker(best);
        }
        LockRecord holder = best.records().getFirst();
        return (holder.shared() ? "held for reading by " : "held by ") + holder.processName();
    }

    private static String describeKindOfBlocker(Busy busy) {
        if (!busy.records().isEmpty()) {
            return "held for reading";
        }
        return busy.foreign() ? "its Redis key was set by another program" : "others have been waiting for it";
    }

    private String describeUnavailability() {
        String conflict = membership.getListConflict();
        if (conflict != null) {
            return conflict;
        }
        QuorumRule rule = membership.getQuorumRule();
        StringBuilder requirement =
                new StringBuilder("it needs " + rule.getMajority() + " of " + rule.nodeCount() + " nodes to vote");
        for (QuorumRule.Intersection intersection : rule.intersections()) {
            requirement
                    .append(", including ")
                    .append(intersection.requiredCount())
                    .append(" of an earlier node list");
        }
        return membership.getNodes().stream()
                .map(node -> node.getAddress() + ": " + describeResponse(node))
                .collect(Collectors.joining("; ", requirement + " [", "]"));
    }

    private String describeResponse(Node node) {
        return switch (responses[node.getIndex()]) {
            case null -> "no response yet";
            case NodeResponse.Failure failure -> failure.reason();
            case Recorded _ when (recordingVoters & node.getMask()) != 0 -> "granted";
            case Busy _ when (busyVoters & node.getMask()) != 0 -> "busy";
            default -> "young (recovering), until the leases that it may have lost have ended";
        };
    }
}
