package dev.redlock.store.common;

import dev.redlock.spi.Capability;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * What {@link SessionBackend} needs from a consensus store: entries that end with their client's session, and a total
 * order of all writes. A <i>position</i> in that order is ZooKeeper's zxid or etcd's revision.
 */
public interface SessionQueue extends AutoCloseable {

    Set<Capability> getCapabilities();

    /** Opens the session or keeps it alive. See {@link BlockingBackend#sendHeartbeat}. */
    Session sendHeartbeat() throws Exception;

    /** Creates entries in one write, and then reads a snapshot of {@code snapshotKeys}. */
    QueueSnapshot addEntries(List<EntryId> ids, String text, List<String> snapshotKeys) throws Exception;

    /** Reads the entries of these keys, and no earlier than that the position and the token range. */
    QueueSnapshot readSnapshot(List<String> keys) throws Exception;

    boolean containsEntry(EntryId id) throws Exception;

    /** Removes entries. If this throws, or {@link #addEntries} did, they are removed once the servers are reachable. */
    void removeEntries(List<EntryId> ids) throws Exception;

    /**
     * Creates entries at position 0 that outlive the session, for at least {@code duration}. If it throws, they are
     * removed once the servers are reachable.
     *
     * @param grantEntry an entry of the grant, without which nothing is written
     */
    Reservation addReservation(EntryId grantEntry, List<EntryId> ids, String text, Duration duration) throws Exception;

    /** Runs the callback when the entry may have been removed. Returns an action that cancels the watch. */
    Runnable watchEntry(EntryId id, Runnable callback) throws Exception;

    /** Stores a token range with a new start, unless the stored range is no longer {@code expected}. */
    void replaceTokenRange(TokenRange expected, long newStart) throws Exception;

    @Override
    void close();

    /**
     * A session as of its last heartbeat.
     *
     * @param deadlineNanos the time on the monotonic clock before which the servers cannot end it
     */
    record Session(long id, long deadlineNanos, Duration nextHeartbeatDelay) {}

    /** Identifies one claim's entry on one key. A name is never reused on a key. */
    record EntryId(String key, String name) {}

    /** A stored entry, with the position at which it was created. */
    record Entry(EntryId id, long position, long sessionId, String text) {}

    /** The position is at or after every change to these keys' entries so far. */
    record QueueSnapshot(List<Entry> entries, long position, TokenRange tokenRange) {}

    /** The entries of one {@link #addReservation}. */
    interface Reservation {
        Reservation NONE = () -> {};

        /** Removes the entries. If this throws, they are removed once the servers are reachable. */
        void cancel() throws Exception;
    }
}
