package dev.redlock.store.common;

import dev.redlock.spi.support.ConflictRule;
import java.util.List;

/**
 * A claim request in the form that the servers store.
 *
 * @param id unique among all claims of all clients
 * @param keys the SHA-256 hashes of prefix and key, in hex, so that no path rule or collation can alter a key. They
 *     are in the sort order of the plain keys, which {@link ConflictRule#findFirstBusyKey} needs.
 * @param enqueuedAt when the wait began, in microseconds since the epoch; it decides fairness, never safety
 */
public record HashedClaimRequest(String id, List<String> keys, boolean shared, boolean queues, long enqueuedAt)
        implements ConflictRule.Candidate {}
