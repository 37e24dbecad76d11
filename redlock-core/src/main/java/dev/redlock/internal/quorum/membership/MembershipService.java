package dev.redlock.internal.quorum.membership;

import dev.redlock.LockInspector;
import dev.redlock.spi.EventLoop;
import dev.redlock.spi.StoreContext;
import dev.redlock.spi.StoreStatus;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Assembles and runs everything that follows the heartbeats. */
public final class MembershipService {
    private final Membership membership;
    private final EventLoop loop;
    private final BoundedClock clock;
    private final TokenAllocator tokens;
    private final MaxLeaseTracker maxLease;
    private final NodeListTracker nodeLists;
    private final HeartbeatScheduler heartbeats;
    private final DegradedAdmissionCounter degradedAdmissions = new DegradedAdmissionCounter();
    private @Nullable ReadinessCheck readiness;

    public MembershipService(Membership membership, StoreContext context, QuorumConfig config, ClientIdGenerator ids) {
        this.membership = membership;
        this.loop = context.loop();
        this.clock = new BoundedClock(context, membership, config);
        this.tokens = new TokenAllocator(clock);
        this.maxLease = new MaxLeaseTracker(config, membership.getNodes().size());
        this.nodeLists = new NodeListTracker(membership, loop, config, ids);
        this.heartbeats = new HeartbeatScheduler(membership, loop, nodeLists);
        membership.addListener(clock);
        membership.addListener(heartbeats);
        // The last two use what the others have learned from the same heartbeat.
        List.of(
                        clock,
                        tokens,
                        maxLease,
                        nodeLists,
                        new AdmissionCoordinator(membership, maxLease, tokens, degradedAdmissions),
                        new NodeListRetirement(membership, nodeLists, tokens, degradedAdmissions))
                .forEach(heartbeats::addListener);
    }

    public BoundedClock getClock() {
        return clock;
    }

    public TokenAllocator getTokenAllocator() {
        return tokens;
    }

    /**
     * Connects to the nodes.
     *
     * @param hasOverdueRecords whether the start should wait for a node to lose the records of a crashed holder
     */
    public CompletableFuture<Void> start(Predicate<Node> hasOverdueRecords) {
        membership.getNodes().forEach(node -> node.getChannel().connect());
        readiness = new ReadinessCheck(membership, loop, heartbeats, maxLease, hasOverdueRecords);
        return readiness.start();
    }

    public void stop() {
        if (readiness != null) {
            readiness.stop();
        }
        heartbeats.stop();
    }

    public StoreStatus getStatus(long tokenRetryCount) {
        int spareCount = membership.getQuorumRule().countSpareNodes(membership.selectNodes(Node::isVoter));
        List<LockInspector.Node> nodes = membership.getNodes().stream()
                .map(node -> node.describe(maxLease.getRecoveryWaitNanos(), clock.getOffsetMillis(node)))
                .toList();
        return new StoreStatus(
                "redis",
                spareCount >= 0,
                nodeLists.describeChanges(),
                new StoreStatus.Quorum(nodes, Math.max(0, spareCount), tokenRetryCount, degradedAdmissions.getCount()));
    }
}
