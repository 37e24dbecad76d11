package dev.redlock.store.common;

import dev.redlock.spi.Claim;
import dev.redlock.spi.support.ConflictRule;
import dev.redlock.store.common.SessionQueue.Entry;
import dev.redlock.store.common.SessionQueue.EntryId;
import dev.redlock.store.common.SessionQueue.QueueSnapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One claim in a {@link SessionQueue}. It gives the {@link ConflictRule} every entry that was created before its own as
 * a holder, which alone ensures exclusion, and every later one as a waiter. If such a waiter has precedence, the claim
 * requeues behind it.
 */
final class SessionClaim implements BlockingClaim {
    private static final int MAX_ROUNDS = 16;

    /**
     * What all claims of a client share.
     *
     * @param entryCheckInterval the minimum time between two checks that a holder's entry still exists
     */
    record Services(
            SessionQueue queue,
            SessionGrants grants,
            TokenRangeAllocator tokens,
            String processName,
            Duration entryCheckInterval) {}

    private final Services services;
    private final HashedClaimRequest request;
    private final Claim.Listener listener;
    private final ClaimEntries entries;
    private @Nullable EntryId watchedId;
    private Runnable watchCancellation = () -> {};
    private long maxObservedEnqueuedAt;
    private volatile @Nullable EntryId grantEntryId;
    private volatile long entryCheckedNanos;

    SessionClaim(Services services, HashedClaimRequest request, Claim.Listener listener) {
        this.services = services;
        this.request = request;
        this.listener = listener;
        this.entries = new ClaimEntries(services.queue(), request, services.processName());
    }

    @Override
    public AttemptResult attempt(int tokenCount) throws Exception {
        // The previous attempt may have been granted after it had timed out.
        services.grants().removeGrant(request.id());
        QueueSnapshot snapshot = entries.getIds().isEmpty() ? entries.enqueueOnRemainingKeys() : entries.readSnapshot();
        for (int round = 0; round < MAX_ROUNDS; round++) {
            List<Entry> ownEntries = findOwnEntries(snapshot);
            if (entries.hasFailedWrite() || !isCompleteInOneSession(ownEntries)) {
                entries.truncateTo(0);
                snapshot = entries.enqueueOnRemainingKeys();
                continue;
            }
            Map<String, List<ParsedQueueEntry>> entriesByKey = parseEntries(snapshot, ownEntries);
            List<String> keys = entries.getEnqueuedKeys();
            OptionalInt busyIndex =
                    ConflictRule.findFirstBusyKey(request, keys, key -> entriesByKey.getOrDefault(key, List.of()));
            if (busyIndex.isPresent()) {
                List<ParsedQueueEntry> blockers = ConflictRule.findBlockers(
                                request, entriesByKey.getOrDefault(keys.get(busyIndex.getAsInt()), List.of()))
                        .sorted(Comparator.comparingLong(ParsedQueueEntry::getPosition))
                        .toList();
                if (!request.queues()) {
                    entries.truncateTo(0);
                    return createBusyResult(blockers.getFirst());
                }
                entries.truncateTo(busyIndex.getAsInt() + 1);
                if (blockers.getLast().holding()) {
                    // Watching only the nearest entry means that a release wakes one client.
                    watchEntry(blockers.getLast().entry().id());
                    return createBusyResult(blockers.getFirst());
                }
                snapshot = entries.requeueAtTail();
            } else if (keys.size() < request.keys().size()) {
                snapshot = entries.enqueueOnRemainingKeys();
            } else {
                OptionalLong firstToken = services.tokens().allocateFirstToken(snapshot);
                if (firstToken.isPresent()) {
                    return recordGrant(ownEntries.getFirst(), firstToken.getAsLong(), tokenCount);
                }
                snapshot = entries.readSnapshot();
            }
        }
        return new AttemptResult.Busy(
                "not granted after " + MAX_ROUNDS + " rounds because earlier claims took precedence");
    }

    @Override
    public long getMaxObservedEnqueuedAt() {
        return maxObservedEnqueuedAt;
    }

    /** The session's heartbeat extends the grant. This only detects an entry that an operator has deleted. */
    @Override
    public void renew() throws Exception {
        EntryId id = grantEntryId;
        long nowNanos = System.nanoTime();
        if (id != null
                && nowNanos - entryCheckedNanos >= services.entryCheckInterval().toNanos()) {
            entryCheckedNanos = nowNanos;
            if (!services.queue().containsEntry(id)) {
                listener.onDeadlineChanged(System.nanoTime());
            }
        }
    }

    @Override
    public void reserve(long durationNanos) throws Exception {
        entries.replaceReservation(durationNanos);
    }

    @Override
    public void release(long keepNanos) throws Exception {
        services.grants().removeGrant(request.id());
        try {
            entries.replaceReservation(keepNanos);
        } finally {
            try {
                entries.truncateTo(0);
            } finally {
                cancelWatch();
            }
        }
    }

    private List<Entry> findOwnEntries(QueueSnapshot snapshot) {
        Set<EntryId> ids = Set.copyOf(entries.getIds());
        return snapshot.entries().stream()
                .filter(entry -> ids.contains(entry.id()))
                .toList();
    }

    /** The entries of an expired session are missing, or may be removed at any time. */
    private boolean isCompleteInOneSession(List<Entry> ownEntries) {
        return ownEntries.size() == entries.getIds().size()
                && ownEntries.stream().mapToLong(Entry::sessionId).distinct().count() == 1;
    }

    private Map<String, List<ParsedQueueEntry>> parseEntries(QueueSnapshot snapshot, List<Entry> ownEntries) {
        Map<String, Long> ownPositionByKey = new HashMap<>();
        ownEntries.forEach(entry -> ownPositionByKey.put(entry.id().key(), entry.position()));
        Map<String, List<ParsedQueueEntry>> entriesByKey = new HashMap<>();
        for (Entry entry : snapshot.entries()) {
            String key = entry.id().key();
            ParsedQueueEntry parsed =
                    ParsedQueueEntry.parseEntry(entry, Objects.requireNonNull(ownPositionByKey.get(key)));
            maxObservedEnqueuedAt = Math.max(maxObservedEnqueuedAt, parsed.enqueuedAt());
            // A later claim that does not queue is about to remove its entry.
            if (parsed.holding() || parsed.queues()) {
                entriesByKey.computeIfAbsent(key, _ -> new ArrayList<>()).add(parsed);
            }
        }
        return entriesByKey;
    }

    private AttemptResult recordGrant(Entry ownEntry, long firstToken, int tokenCount) {
        cancelWatch();
        long deadlineNanos = services.grants().addGrant(request.id(), ownEntry.sessionId(), listener);
        entryCheckedNanos = System.nanoTime();
        grantEntryId = ownEntry.id();
        return new AttemptResult.Granted(
                firstToken, Math.min(tokenCount, TokenRange.TOKENS_PER_POSITION), deadlineNanos);
    }

    private static AttemptResult createBusyResult(ParsedQueueEntry blocker) {
        return new AttemptResult.Busy((blocker.holding() ? "held by " : "queued behind ") + blocker.processName());
    }

    private void watchEntry(EntryId id) throws Exception {
        if (!id.equals(watchedId)) {
            cancelWatch();
            watchCancellation = services.queue().watchEntry(id, listener::onWakeUp);
            watchedId = id;
        }
    }

    private void cancelWatch() {
        Runnable cancellation = watchCancellation;
        watchCancellation = () -> {};
        watchedId = null;
        cancellation.run();
    }
}
