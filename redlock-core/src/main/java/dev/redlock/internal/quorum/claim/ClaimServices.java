package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.BoundedClock;
import dev.redlock.internal.quorum.membership.ClientIdGenerator;
import dev.redlock.internal.quorum.membership.Membership;
import dev.redlock.internal.quorum.membership.QuorumConfig;
import dev.redlock.internal.quorum.membership.TokenAllocator;
import dev.redlock.spi.StoreContext;
import java.util.random.RandomGenerator;

/** What the claims of one client share. Each claim passes its rounds only the parts that they use. */
record ClaimServices(
        StoreContext context,
        QuorumConfig config,
        Membership membership,
        ClientIdGenerator ids,
        BoundedClock clock,
        TokenAllocator tokens,
        QueueClock queueClock,
        QuorumSelector selector,
        ClaimRegistry registry,
        RecordExpiryTracker expiryTracker,
        ContentionCache contention,
        InFlightLimiter acquireLimiter,
        InFlightLimiter renewalLimiter,
        RandomGenerator jitter,
        Runnable onTokenRetry) {}
