package dev.redlock.internal.quorum.membership;

import dev.redlock.internal.quorum.transport.NodeRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Retires another node list once its clients can hold no lease: nodes that intersect each of its majorities have
 * refused it for its lease. A client of that list that returns must register again, and is then the later one.
 */
final class NodeListRetirement implements HeartbeatScheduler.Listener {
    private static final Logger log = LoggerFactory.getLogger(NodeListRetirement.class);

    private final Membership membership;
    private final NodeListTracker tracker;
    private final TokenAllocator tokens;
    private final DegradedAdmissionCounter degradedAdmissions;
    private final Set<RegisteredList.Key> listsInTransfer = new HashSet<>();

    NodeListRetirement(
            Membership membership,
            NodeListTracker tracker,
            TokenAllocator tokens,
            DegradedAdmissionCounter degradedAdmissions) {
        this.membership = membership;
        this.tracker = tracker;
        this.tokens = tokens;
        this.degradedAdmissions = degradedAdmissions;
    }

    @Override
    public void onRoundEnd(HeartbeatRound round) {
        for (RegisteredList list : tracker.getLists()) {
            if (listsInTransfer.contains(list.getKey()) || !isUnchangedAndInactive(list, round)) {
                continue;
            }
            // One node's view is not enough, because the list's clients may be cut off from only that node.
            int refusingNodes =
                    round.voters() & membership.selectNodes(node -> list.hasNoGrantsOn(node, round.startNanos()));
            boolean abandoned = tracker.isAbandoned(list);
            // Each quorum of a later list intersects every majority of this one.
            boolean refused = (!list.isEarlier() || abandoned)
                    ? Integer.bitCount(refusingNodes)
                            >= membership.getQuorumRule().getMajority()
                    : list.computeIntersection().isSatisfiedBy(refusingNodes);
            if (refused && list.isEarlier() && !list.hasSameMembers()) {
                transferState(list, round, refusingNodes, abandoned);
            } else if (refused) {
                tracker.retire(list);
            }
        }
    }

    private boolean isUnchangedAndInactive(RegisteredList list, HeartbeatRound round) {
        return list.getChangedNanos() - round.startNanos() <= 0
                && membership.selectNodes(node -> node.isUp() && list.isActiveOn(node)) == 0;
    }

    /** Gives a majority the list's reservations and highest token, because later quorums need not intersect it. */
    private void transferState(RegisteredList list, HeartbeatRound round, int sources, boolean abandoned) {
        listsInTransfer.add(list.getKey());
        ReservationCopier.copy(
                membership.getNodes(sources),
                membership.getNodes(round.voters()),
                copied -> raiseTokenFloor(copied.sources() == sources ? copied.targets() : 0, confirmedCount -> {
                    listsInTransfer.remove(list.getKey());
                    if (confirmedCount >= membership.getQuorumRule().getMajority()
                            && isUnchangedAndInactive(list, round)) {
                        complete(list, abandoned);
                    }
                }));
    }

    private void raiseTokenFloor(int targets, IntConsumer onComplete) {
        List<Node> voters = membership.getNodes(targets & membership.selectNodes(Node::isVoter));
        if (voters.isEmpty()) {
            onComplete.accept(0);
        }
        List<Boolean> confirmations = new ArrayList<>();
        for (Node node : voters) {
            NodeRequest request = new NodeRequest.Admit(node.getSession().incarnation(), tokens.getMaxToken());
            node.getChannel().send(request, response -> {
                confirmations.add(response.voter());
                if (confirmations.size() == voters.size()) {
                    onComplete.accept(Collections.frequency(confirmations, true));
                }
            });
        }
    }

    private void complete(RegisteredList list, boolean abandoned) {
        List<String> addresses = list.getKey().addresses();
        if (!abandoned) {
            log.info("The change from the lock node list {} has completed", addresses);
        } else if (list.wasClosed()) {
            degradedAdmissions.recordAdmission(
                    "Replacing the lock node list " + addresses + " without reaching enough of its nodes");
        }
        tracker.retire(list);
    }
}
