package dev.redlock.spi.support;

import java.util.Collection;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The grant rule, as a pure function of a snapshot of a store's entries. The Redis script implements the same rule.
 *
 * <p>A claim is granted if no entry blocks it on any of its keys. Otherwise a claim that queues keeps waiter entries on
 * its keys <i>up to and including the first busy key</i>, and on no later key. That is equivalent to acquiring the keys
 * one by one in sorted order, so it cannot deadlock with callers that nest locks in that order.
 */
public final class ConflictRule {
    private ConflictRule() {}

    /** What the rule reads from every claim. */
    public interface Participant {
        /** The claim's unique id, which also orders claims with equal timestamps. */
        String id();

        boolean shared();

        /** When the wait began, on any clock that all participants share. */
        long enqueuedAt();
    }

    /** The claim that asks for a grant. */
    public interface Candidate extends Participant {
        /** If false, the claim has no queue position, and every waiter precedes it. */
        boolean queues();
    }

    /** A claim's unexpired record on one key. */
    public interface Entry extends Participant {
        /** True if the claim holds or reserves the key, or may do so; false if it only waits. */
        boolean holding();
    }

    /**
     * Returns the index of the first key on which an entry blocks the candidate, or nothing if it may be granted.
     *
     * @param keys in the sort order of the keys as the user wrote them, also where they are hashes
     */
    public static OptionalInt findFirstBusyKey(
            Candidate candidate, List<String> keys, Function<String, Collection<? extends Entry>> entriesOfKey) {
        return IntStream.range(0, keys.size())
                .filter(index -> findBlockers(candidate, entriesOfKey.apply(keys.get(index)))
                        .findAny()
                        .isPresent())
                .findFirst();
    }

    /** Returns those of one key's entries that block the candidate: conflicting holders and earlier waiters. */
    public static <E extends Entry> Stream<E> findBlockers(Candidate candidate, Collection<E> entries) {
        return entries.stream()
                .filter(entry -> conflicts(entry, candidate)
                        && (entry.holding() || !candidate.queues() || precedes(entry, candidate)));
    }

    /** Returns whether two claims exclude each other on a key that they have in common. */
    public static boolean conflicts(Participant first, Participant second) {
        return !(first.shared() && second.shared()) && !first.id().equals(second.id());
    }

    /** Returns whether {@code first} comes before {@code second} in the queue order, which is the same on all keys. */
    public static boolean precedes(Participant first, Participant second) {
        long difference = first.enqueuedAt() - second.enqueuedAt();
        return difference != 0 ? difference < 0 : first.id().compareTo(second.id()) < 0;
    }
}
