package dev.redlock.store.common;

import dev.redlock.spi.support.ConflictRule;

/**
 * An entry with its parsed name and text. The name is the claim's id, a dot and a suffix. The text is like {@code
 * exclusive waits 1799170000000000 12@host}.
 *
 * @param holding whether the entry was created before the reader's own, in which case its claim may hold the key
 */
record ParsedQueueEntry(
        SessionQueue.Entry entry,
        String id,
        boolean shared,
        boolean queues,
        long enqueuedAt,
        String processName,
        boolean holding)
        implements ConflictRule.Entry {

    static String formatName(HashedClaimRequest request, int sequenceNumber) {
        return request.id() + "." + sequenceNumber;
    }

    static String formatText(HashedClaimRequest request, String processName) {
        return (request.shared() ? "shared " : "exclusive ") + (request.queues() ? "waits " : "tries ")
                + request.enqueuedAt() + " " + processName;
    }

    /** Parses an entry for a reader whose own entry on the same key is at {@code readerPosition}. */
    static ParsedQueueEntry parseEntry(SessionQueue.Entry entry, long readerPosition) {
        String name = entry.id().name();
        String[] fields = entry.text().split(" ", 4);
        if (fields.length < 4 || !name.contains(".")) {
            throw new IllegalStateException("the entry " + name + " was not written by this library");
        }
        return new ParsedQueueEntry(
                entry,
                name.substring(0, name.lastIndexOf('.')),
                fields[0].equals("shared"),
                fields[1].equals("waits"),
                Long.parseLong(fields[2]),
                fields[3],
                entry.position() < readerPosition);
    }

    long getPosition() {
        return entry.position();
    }
}
