package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.BoundedClock;
import dev.redlock.internal.quorum.membership.ClientIdGenerator;
import dev.redlock.internal.quorum.membership.Membership;
import dev.redlock.internal.quorum.membership.QuorumConfig;
import dev.redlock.internal.quorum.membership.TokenAllocator;
import dev.redlock.spi.Claim;
import dev.redlock.spi.ClaimRequest;
import dev.redlock.spi.EventLoop;
import dev.redlock.spi.StoreContext;
import java.util.SplittableRandom;

/** Creates one client's claims, and owns what they share. */
public final class ClaimFactory {
    private final ClaimServices services;
    private long tokenRetryCount;

    public ClaimFactory(
            StoreContext context,
            QuorumConfig config,
            Membership membership,
            ClientIdGenerator ids,
            BoundedClock clock,
            TokenAllocator tokens) {
        EventLoop loop = context.loop();
        services = new ClaimServices(
                context,
                config,
                membership,
                ids,
                clock,
                tokens,
                new QueueClock(clock, loop),
                new QuorumSelector(membership, loop, config.leaseNanos()),
                new ClaimRegistry(),
                new RecordExpiryTracker(loop, membership.getNodes().size()),
                new ContentionCache(),
                new InFlightLimiter(loop),
                new InFlightLimiter(loop),
                new SplittableRandom(context.random().nextLong()),
                () -> tokenRetryCount++);
        membership.addListener(services.registry());
    }

    public Claim createClaim(ClaimRequest request, Claim.Listener listener) {
        return new QuorumClaim(request, listener, services);
    }

    /** Returns how many acquire rounds were repeated with a higher token. */
    public long getTokenRetryCount() {
        return tokenRetryCount;
    }

    /** Does the periodic maintenance. */
    public void tick() {
        services.selector().updateLatencyLimit();
        int keyLimit = services.selector().computeInFlightKeyLimit();
        services.acquireLimiter().setKeyLimit(keyLimit);
        services.renewalLimiter().setKeyLimit(keyLimit);
        services.expiryTracker().evictIdleEntries();
    }

    public void stop() {
        services.selector().stop();
    }
}
