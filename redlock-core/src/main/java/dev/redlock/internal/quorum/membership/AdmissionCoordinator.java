package dev.redlock.internal.quorum.membership;

import dev.redlock.internal.quorum.transport.NodeRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes a recovering node a voter once every lease that it may have lost has ended. Before that, it gives the node the
 * reservations and the highest token of the other nodes.
 */
final class AdmissionCoordinator implements HeartbeatScheduler.Listener {
    private final Membership membership;
    private final MaxLeaseTracker maxLease;
    private final TokenAllocator tokens;
    private final DegradedAdmissionCounter degradedAdmissions;

    /** For each node, the last incarnation that was counted as degraded. */
    private final @Nullable String[] countedIncarnations;

    private int nodesInAdmission;

    AdmissionCoordinator(
            Membership membership,
            MaxLeaseTracker maxLease,
            TokenAllocator tokens,
            DegradedAdmissionCounter degradedAdmissions) {
        this.membership = membership;
        this.maxLease = maxLease;
        this.tokens = tokens;
        this.degradedAdmissions = degradedAdmissions;
        this.countedIncarnations = new String[membership.getNodes().size()];
    }

    @Override
    public void onVoterQuorum(HeartbeatRound round) {
        admitEligibleNodes(round, round.voters(), false);
    }

    @Override
    public void onRoundEnd(HeartbeatRound round) {
        QuorumRule rule = membership.getQuorumRule();
        if (!rule.isQuorum(round.voters()) && rule.isQuorum(round.respondedNodes())) {
            admitEligibleNodes(round, round.respondedNodes(), true);
        }
    }

    private void admitEligibleNodes(HeartbeatRound round, int sources, boolean degraded) {
        for (Node node : membership.getNodes()) {
            // Only a round that begins after the wait is sure to report the tokens of the leases that ran during it.
            // The wait is timed on this client's clock, because a node's uptime follows its wall clock.
            if (node.isUp()
                    && !node.isVoter()
                    && !node.isRevalidating()
                    && !node.hasReplacedIncarnation()
                    && (nodesInAdmission & node.getMask()) == 0
                    && round.startNanos() - node.getIncarnationSinceNanos() >= maxLease.getRecoveryWaitNanos()) {
                admit(node, sources, degraded);
            }
        }
    }

    private void admit(Node node, int sources, boolean degraded) {
        String incarnation = node.getSession().incarnation();
        nodesInAdmission |= node.getMask();
        ReservationCopier.copy(membership.getNodes(sources & ~node.getMask()), List.of(node), copied -> {
            if (copied.targets() == 0 || (copied.sources() | node.getMask()) != (sources | node.getMask())) {
                nodesInAdmission &= ~node.getMask();
                return;
            }
            if (degraded && !incarnation.equals(countedIncarnations[node.getIndex()])) {
                countedIncarnations[node.getIndex()] = incarnation;
                degradedAdmissions.recordAdmission(
                        "Admitting lock node " + node.getAddress() + " without a majority of voters");
            }
            node.getChannel().send(new NodeRequest.Admit(incarnation, tokens.getMaxToken()), response -> {
                nodesInAdmission &= ~node.getMask();
                if (response.voter()) {
                    node.onAdmitted(incarnation);
                }
            });
        });
    }
}
