package dev.redlock.store.common;

import dev.redlock.store.common.SessionQueue.EntryId;
import dev.redlock.store.common.SessionQueue.QueueSnapshot;
import dev.redlock.store.common.SessionQueue.Reservation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Writes one claim's entries, which are always on a prefix of its keys, and its reservation. Not thread-safe. */
final class ClaimEntries {
    private final SessionQueue queue;
    private final HashedClaimRequest request;
    private final String text;

    /** In the order of the keys. An id is listed from before its entry is sent until its removal is. */
    private final List<EntryId> ids = new ArrayList<>();

    private Reservation reservation = Reservation.NONE;
    private int writeCount;
    private boolean writeFailed;

    ClaimEntries(SessionQueue queue, HashedClaimRequest request, String processName) {
        this.queue = queue;
        this.request = request;
        this.text = ParsedQueueEntry.formatText(request, processName);
    }

    List<EntryId> getIds() {
        return ids;
    }

    /** If true, an entry may be missing or about to be removed, until all have been removed. */
    boolean hasFailedWrite() {
        return writeFailed;
    }

    List<String> getEnqueuedKeys() {
        return request.keys().subList(0, ids.size());
    }

    QueueSnapshot readSnapshot() throws Exception {
        return queue.readSnapshot(getEnqueuedKeys());
    }

    /** Adds an entry on each key that has none, and returns a snapshot of all keys. */
    QueueSnapshot enqueueOnRemainingKeys() throws Exception {
        List<EntryId> newIds =
                createIds(request.keys().subList(ids.size(), request.keys().size()));
        ids.addAll(newIds);
        return addEntries(newIds);
    }

    /** Replaces the entry on the last enqueued key. The old one is removed last, or a later waiter could overtake. */
    QueueSnapshot requeueAtTail() throws Exception {
        List<EntryId> newIds = createIds(List.of(ids.getLast().key()));
        EntryId oldId = ids.set(ids.size() - 1, newIds.getFirst());
        try {
            return addEntries(newIds);
        } finally {
            queue.removeEntries(List.of(oldId));
        }
    }

    /** Removes the entries on all keys but the first {@code keyCount}. */
    void truncateTo(int keyCount) throws Exception {
        writeFailed &= keyCount > 0;
        List<EntryId> tail = ids.subList(keyCount, ids.size());
        if (!tail.isEmpty()) {
            List<EntryId> removedIds = List.copyOf(tail);
            tail.clear();
            queue.removeEntries(removedIds);
        }
    }

    /** Replaces the reservation of a granted claim; 0 removes it. If the write fails, the previous one remains. */
    void replaceReservation(long durationNanos) throws Exception {
        Reservation previous = reservation;
        reservation = durationNanos > 0
                ? queue.addReservation(ids.getFirst(), createIds(request.keys()), text, Duration.ofNanos(durationNanos))
                : Reservation.NONE;
        previous.cancel();
    }

    private QueueSnapshot addEntries(List<EntryId> newIds) throws Exception {
        try {
            return queue.addEntries(newIds, text, getEnqueuedKeys());
        } catch (Exception e) {
            writeFailed = true;
            throw e;
        }
    }

    /** Each write has a new name, so that a delayed removal of an earlier entry cannot remove this one. */
    private List<EntryId> createIds(List<String> keys) {
        String name = ParsedQueueEntry.formatName(request, writeCount++);
        return keys.stream().map(key -> new EntryId(key, name)).toList();
    }
}
