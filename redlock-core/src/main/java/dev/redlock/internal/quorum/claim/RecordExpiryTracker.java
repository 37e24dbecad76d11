package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.transport.LockRecord;
import dev.redlock.spi.EventLoop;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.TimeUnit;

/**
 * Times the records that have refused this client, on its own monotonic clock. The lease of a record that stays
 * unchanged for its whole lease span has ended, whatever any wall clock says.
 */
final class RecordExpiryTracker {
    private static final int MAX_KEYS = 16_384;
    private static final long IDLE_TIMEOUT_NANOS = TimeUnit.HOURS.toNanos(2);

    private final EventLoop loop;
    private final int nodeCount;
    private int keyCount;

    /** Least recently refused first. Only each node's last response is kept. */
    private final SequencedMap<List<String>, Observations> byKeys = new LinkedHashMap<>();

    private static final class Observations {
        final List<Map<String, Long>> expiryNanosByNode;
        long lastRefusedNanos;

        Observations(int nodeCount) {
            expiryNanosByNode = new ArrayList<>(Collections.nCopies(nodeCount, Map.of()));
        }
    }

    RecordExpiryTracker(EventLoop loop, int nodeCount) {
        this.loop = loop;
        this.nodeCount = nodeCount;
    }

    void recordRefusal(List<String> keys, int nodeIndex, List<LockRecord> records) {
        if (records.isEmpty()) {
            return;
        }
        long nowNanos = loop.nanoTime();
        Observations observations = byKeys.remove(keys);
        if (observations == null) {
            observations = new Observations(nodeCount);
            keyCount += keys.size();
        }
        Map<String, Long> known = observations.expiryNanosByNode.get(nodeIndex);
        Map<String, Long> expiryNanos = new LinkedHashMap<>(4);
        for (LockRecord record : records) {
            if (record.leaseSpanMillis() > 0) {
                String id = record.getId();
                long spanNanos = TimeUnit.MILLISECONDS.toNanos(record.leaseSpanMillis());
                expiryNanos.put(id, known.getOrDefault(id, nowNanos + spanNanos));
            }
        }
        observations.expiryNanosByNode.set(nodeIndex, expiryNanos);
        observations.lastRefusedNanos = nowNanos;
        byKeys.put(keys, observations);
        evictIdleEntries();
    }

    /** The node has granted the keys, so it has no conflicting record. */
    void recordGrant(List<String> keys, int nodeIndex) {
        Observations observations = byKeys.isEmpty() ? null : byKeys.get(keys);
        if (observations != null) {
            observations.expiryNanosByNode.set(nodeIndex, Map.of());
            if (observations.expiryNanosByNode.stream().allMatch(Map::isEmpty)) {
                byKeys.remove(keys);
                keyCount -= keys.size();
            }
        }
    }

    List<String> findExpiredRecordIds(List<String> keys) {
        Observations observations = byKeys.isEmpty() ? null : byKeys.get(keys);
        if (observations == null) {
            return List.of();
        }
        long nowNanos = loop.nanoTime();
        List<String> expiredIds = new ArrayList<>(0);
        for (Map<String, Long> expiryNanos : observations.expiryNanosByNode) {
            expiryNanos.forEach((id, expiry) -> {
                if (nowNanos - expiry >= 0 && !expiredIds.contains(id)) {
                    expiredIds.add(id);
                }
            });
        }
        return List.copyOf(expiredIds);
    }

    void evictIdleEntries() {
        long nowNanos = loop.nanoTime();
        while (!byKeys.isEmpty()
                && (keyCount > MAX_KEYS
                        || nowNanos - byKeys.firstEntry().getValue().lastRefusedNanos > IDLE_TIMEOUT_NANOS)) {
            keyCount -= byKeys.pollFirstEntry().getKey().size();
        }
    }
}
