package dev.redlock.store.common;

import dev.redlock.LockInspector.Holder;
import dev.redlock.spi.Capability;
import dev.redlock.spi.Claim;
import dev.redlock.spi.StoreContext;
import dev.redlock.spi.support.ConflictRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Locks on a {@link SessionQueue}. All of a client's grants last as long as its one session. */
public final class SessionBackend implements BlockingBackend {
    private static final int MAX_CONCURRENT_CALLS = 64;

    private final SessionQueue queue;
    private final SessionGrants grants = new SessionGrants();
    private final SessionClaim.Services claimServices;

    public SessionBackend(StoreContext context, SessionQueue queue, Duration lease) {
        this.queue = queue;
        this.claimServices = new SessionClaim.Services(
                queue,
                grants,
                new TokenRangeAllocator(queue, context.wallClockMicros()),
                context.processName(),
                lease.dividedBy(4));
    }

    @Override
    public int getMaxConcurrentCalls() {
        return MAX_CONCURRENT_CALLS;
    }

    @Override
    public Set<Capability> getCapabilities() {
        return queue.getCapabilities();
    }

    @Override
    public BlockingClaim createClaim(HashedClaimRequest request, Claim.Listener listener) {
        return new SessionClaim(claimServices, request, listener);
    }

    /** Returns the claims at the head of the key's queue, up to the first that conflicts with them. */
    @Override
    public List<Holder> findHolders(String keyHash) throws Exception {
        List<ParsedQueueEntry> entries = queue.readSnapshot(List.of(keyHash)).entries().stream()
                .map(entry -> ParsedQueueEntry.parseEntry(entry, Long.MAX_VALUE))
                .sorted(Comparator.comparingLong(ParsedQueueEntry::getPosition))
                .toList();
        Set<String> claimIds = new HashSet<>();
        List<Holder> holders = new ArrayList<>();
        for (ParsedQueueEntry entry : entries) {
            if (ConflictRule.conflicts(entries.getFirst(), entry)) {
                break;
            }
            if (claimIds.add(entry.id())) {
                holders.add(new Holder(entry.processName(), null, 0, entry.shared()));
            }
        }
        return holders;
    }

    @Override
    public Duration sendHeartbeat() throws Exception {
        SessionQueue.Session session = queue.sendHeartbeat();
        grants.updateSession(session);
        return session.nextHeartbeatDelay();
    }

    @Override
    public boolean isReady() {
        return grants.isSessionAlive();
    }

    @Override
    public void close() {
        queue.close();
    }
}
