package dev.redlock.internal.quorum;

import dev.redlock.LockInspector;
import dev.redlock.internal.quorum.claim.ClaimFactory;
import dev.redlock.internal.quorum.membership.ClientIdGenerator;
import dev.redlock.internal.quorum.membership.Membership;
import dev.redlock.internal.quorum.membership.MembershipService;
import dev.redlock.internal.quorum.membership.QuorumConfig;
import dev.redlock.internal.quorum.transport.NodeTransport;
import dev.redlock.internal.quorum.transport.ReconnectingChannel;
import dev.redlock.spi.Capability;
import dev.redlock.spi.Claim;
import dev.redlock.spi.ClaimRequest;
import dev.redlock.spi.EventLoop;
import dev.redlock.spi.LockStore;
import dev.redlock.spi.StoreContext;
import dev.redlock.spi.StoreStatus;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Locks on a quorum of nodes. It has no thread, socket or clock of its own. */
public final class QuorumStore implements LockStore {
    private static final Set<Capability> CAPABILITIES = Set.of(Capability.values());
    private static final long DRAIN_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final int MAX_DRAIN_POLLS = 50;

    private final EventLoop loop;
    private final QuorumConfig config;
    private final Membership membership;
    private final MembershipService membershipService;
    private final ClaimFactory claims;
    private final List<Sweeper> sweepers;
    private EventLoop.Timer tickTimer = EventLoop.Timer.NONE;

    /** With {@code skipRecoveryWait}, a node that has lost its state votes at once, which is unsafe. */
    public QuorumStore(StoreContext context, List<NodeTransport> transports, Duration lease, boolean skipRecoveryWait) {
        loop = context.loop();
        config = new QuorumConfig(lease.toNanos(), skipRecoveryWait);
        membership = new Membership(transports, loop);
        ClientIdGenerator ids = new ClientIdGenerator(context.random());
        membershipService = new MembershipService(membership, context, config, ids);
        claims = new ClaimFactory(
                context, config, membership, ids, membershipService.getClock(), membershipService.getTokenAllocator());
        sweepers = membership.getNodes().stream()
                .map(node -> new Sweeper(node, loop, config))
                .toList();
        sweepers.forEach(membership::addListener);
    }

    @Override
    public CompletableFuture<Void> start() {
        tick();
        return membershipService.start(node -> sweepers.get(node.getIndex()).delaysStart());
    }

    private void tick() {
        tickTimer = loop.schedule(ReconnectingChannel.TICK_NANOS, this::tick);
        membership.getNodes().forEach(node -> node.getChannel().tick());
        claims.tick();
    }

    @Override
    public Duration getLeaseDuration() {
        return Duration.ofNanos(config.leaseNanos());
    }

    @Override
    public Set<Capability> getCapabilities() {
        return CAPABILITIES;
    }

    @Override
    public Claim createClaim(ClaimRequest request, Claim.Listener listener) {
        return claims.createClaim(request, listener);
    }

    @Override
    public StoreStatus getStatus() {
        return membershipService.getStatus(claims.getTokenRetryCount());
    }

    @Override
    public CompletableFuture<List<LockInspector.Holder>> findHolders(String key) {
        return HolderQuery.run(membership, loop, key);
    }

    @Override
    public void close() {
        stop().join();
    }

    /** Deregisters the client, waits briefly for the requests in flight, and disconnects. */
    public CompletableFuture<Void> stop() {
        CompletableFuture<Void> stopped = new CompletableFuture<>();
        loop.submit(() -> {
            tickTimer.cancel();
            sweepers.forEach(Sweeper::stop);
            membershipService.stop();
            disconnectWhenIdle(MAX_DRAIN_POLLS, stopped);
        });
        return stopped;
    }

    private void disconnectWhenIdle(int remainingPolls, CompletableFuture<Void> stopped) {
        if (remainingPolls > 0
                && membership.selectNodes(node -> !node.getChannel().isIdle()) != 0) {
            loop.schedule(DRAIN_POLL_NANOS, () -> disconnectWhenIdle(remainingPolls - 1, stopped));
        } else {
            claims.stop();
            membership.getNodes().forEach(node -> node.getChannel().close());
            loop.runAfterDrain(() -> stopped.complete(null));
        }
    }
}
