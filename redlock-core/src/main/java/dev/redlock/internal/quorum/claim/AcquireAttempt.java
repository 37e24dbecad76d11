package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.Node;
import dev.redlock.internal.quorum.membership.QuorumConfig;
import dev.redlock.internal.quorum.membership.QuorumRule;
import dev.redlock.internal.quorum.membership.TokenAllocator.TokenBlock;
import dev.redlock.internal.quorum.transport.LockRecord;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.spi.ClaimRequest;
import dev.redlock.spi.StoreContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** One owner id, from its first acquire round to its release: the records that it writes, and the nodes that back it. */
final class AcquireAttempt {
    private final ClaimRequest request;
    private final StoreContext context;
    private final long leaseSpanMillis;
    private final LongSupplier releaseDelayMillis;
    private final RecordExpiryTracker expiryTracker;

    /** Never reused, so that a late release cannot remove the record of a later attempt. */
    private final String owner;

    private final List<NodeAttemptState> nodeStates;
    private final QuorumDeadline deadline;
    private final long startNanos;
    private final long startWallMillis;

    private long sequence;
    private TokenBlock tokens = TokenBlock.NONE;

    AcquireAttempt(
            ClaimRequest request,
            String owner,
            List<Node> nodes,
            StoreContext context,
            QuorumConfig config,
            RecordExpiryTracker expiryTracker,
            LongSupplier releaseDelayMillis) {
        this.releaseDelayMillis = releaseDelayMillis;
        this.request = request;
        this.owner = owner;
        this.context = context;
        this.leaseSpanMillis = config.getLeaseSpanMillis();
        this.expiryTracker = expiryTracker;
        this.startNanos = context.loop().nanoTime();
        this.startWallMillis = context.getWallMicros() / 1000;
        this.deadline = new QuorumDeadline(nodes.size(), config.leaseNanos(), startNanos);
        this.nodeStates = new ArrayList<>(nodes.size());
        nodes.forEach(node -> nodeStates.add(new NodeAttemptState(node)));
    }

    List<NodeAttemptState> getNodeStates() {
        return nodeStates;
    }

    long getStartNanos() {
        return startNanos;
    }

    long getRoundCount() {
        return sequence;
    }

    TokenBlock getTokens() {
        return tokens;
    }

    long computeDeadlineNanos(QuorumRule rule) {
        return deadline.computeDeadlineNanos(rule);
    }

    NodeRequest.Acquire createAcquire(TokenBlock proposal, String queueEntry) {
        tokens = proposal;
        return new NodeRequest.Acquire(
                request.keys(),
                createRecord(leaseSpanMillis, leaseSpanMillis),
                proposal.first(),
                proposal.getLast(),
                queueEntry,
                expiryTracker.findExpiredRecordIds(request.keys()));
    }

    /** Returns the record of the next renewal. A reservation within the lease span needs no record of its own. */
    LockRecord createRenewalRecord(long reservedNanos) {
        return createRecord(Math.max(leaseSpanMillis, QuorumConfig.roundUpToMillis(reservedNanos)), leaseSpanMillis);
    }

    /** Returns the record that replaces the lease at its release, and reserves the keys. */
    LockRecord createReservationRecord(long reservedNanos) {
        return createRecord(QuorumConfig.roundUpToMillis(reservedNanos), 0);
    }

    NodeRequest.Renew createRenew(LockRecord record, String queueEntry, long notAfterNodeMillis) {
        return new NodeRequest.Renew(
                request.keys(),
                record,
                queueEntry,
                expiryTracker.findExpiredRecordIds(request.keys()),
                notAfterNodeMillis);
    }

    NodeRequest.Release createRelease(String queueEntry, NodeRequest.QueueAction queueAction) {
        return new NodeRequest.Release(request.keys(), owner, queueEntry, queueAction, false);
    }

    NodeRequest.Release createWithdrawal(String queueEntry) {
        return new NodeRequest.Release(request.keys(), owner, queueEntry, NodeRequest.QueueAction.REMOVE, true);
    }

    private LockRecord createRecord(long spanMillis, long recordLeaseSpanMillis) {
        return new LockRecord(
                request.mode().isShared(),
                owner,
                ++sequence,
                spanMillis,
                recordLeaseSpanMillis,
                recordLeaseSpanMillis == 0 ? 0 : releaseDelayMillis.getAsLong(),
                context.getWallMicros() / 1000 + spanMillis,
                tokens.first(),
                startWallMillis,
                context.processName());
    }

    /** Records a node's response to a write that was created at {@code sentNanos}. */
    void recordResponse(Node node, NodeResponse response, long sentNanos) {
        if (response instanceof NodeResponse.Recorded) {
            deadline.recordGrant(
                    node.getIndex(),
                    node.isVote(response),
                    sentNanos,
                    context.loop().nanoTime());
            expiryTracker.recordGrant(request.keys(), node.getIndex());
        } else if (response instanceof NodeResponse.Busy busy) {
            deadline.recordRefusal(node.getIndex());
            expiryTracker.recordRefusal(request.keys(), node.getIndex(), busy.records());
        }
    }
}
