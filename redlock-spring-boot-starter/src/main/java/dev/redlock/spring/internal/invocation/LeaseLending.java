package dev.redlock.spring.internal.invocation;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Lends the keys of a completed asynchronous invocation to later invocations in its transaction. Those are not
 * reentrant, so they would otherwise wait for their own transaction to end. Each key has one borrower at a time.
 */
final class LeaseLending {
    private final Set<String> availableKeys = new HashSet<>();

    synchronized void makeAvailable(List<String> keys) {
        availableKeys.addAll(keys);
    }

    synchronized boolean tryBorrow(List<String> keys) {
        boolean available = availableKeys.containsAll(keys);
        if (available) {
            keys.forEach(availableKeys::remove);
        }
        return available;
    }
}
