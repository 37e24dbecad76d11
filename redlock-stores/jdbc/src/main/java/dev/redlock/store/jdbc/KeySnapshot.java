package dev.redlock.store.jdbc;

import dev.redlock.spi.support.ConflictRule;
import dev.redlock.store.common.HashedClaimRequest;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Collectors;

/**
 * What one read of a claim's keys means for that claim.
 *
 * @param blockers the rows that block it on its first busy key; empty if it may be granted
 * @param waitKeys the keys on which it keeps WAITING rows if it queues
 * @param maxToken the highest token that another claim may have issued for these keys
 */
record KeySnapshot(List<ClaimRow> blockers, List<String> waitKeys, long maxToken) {

    static KeySnapshot create(HashedClaimRequest request, List<ClaimRow> otherRows) {
        long maxToken = otherRows.stream().mapToLong(ClaimRow::lastToken).max().orElse(0);
        Map<String, List<ClaimRow>> liveRows =
                otherRows.stream().filter(ClaimRow::live).collect(Collectors.groupingBy(ClaimRow::keyHash));
        List<String> keys = request.keys();
        OptionalInt busyIndex =
                ConflictRule.findFirstBusyKey(request, keys, key -> liveRows.getOrDefault(key, List.of()));
        if (busyIndex.isEmpty()) {
            return new KeySnapshot(List.of(), keys.subList(0, 1), maxToken);
        }
        List<ClaimRow> busyKeyRows = liveRows.getOrDefault(keys.get(busyIndex.getAsInt()), List.of());
        return new KeySnapshot(
                ConflictRule.findBlockers(request, busyKeyRows).toList(),
                keys.subList(0, busyIndex.getAsInt() + 1),
                maxToken);
    }
}
