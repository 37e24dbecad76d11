package dev.redlock.spi;

import java.util.List;

/**
 * The parameters of a claim.
 *
 * @param keys sorted, distinct and without any prefix
 * @param fair whether the caller requires first-come, first-served order
 * @param queues whether the claim keeps an entry in the store's wait queue between attempts
 * @param sinceNanos when the wait began, on the monotonic clock; an earlier claim should be granted first
 */
public record ClaimRequest(List<String> keys, LockMode mode, boolean fair, boolean queues, long sinceNanos) {}
