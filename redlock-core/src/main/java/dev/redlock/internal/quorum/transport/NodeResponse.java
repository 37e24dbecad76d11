package dev.redlock.internal.quorum.transport;

import java.util.List;

/** A message from a node. */
public sealed interface NodeResponse {

    /** Returns whether the node was a voter, in the session that the connection expected. */
    default boolean voter() {
        return false;
    }

    /** The record is written. If the tokens were not accepted, they must exceed {@code maxToken}. */
    record Recorded(boolean voter, boolean tokensAccepted, long maxToken) implements NodeResponse {}

    /**
     * What blocks a record, or who holds a key.
     *
     * @param foreign whether a lock key has a value that no record explains
     * @param newestQueueTimestamp that of the last queue entry, or 0
     * @param pollDelayMillis how much longer than usual the node keeps the request's queue entry
     */
    record Busy(
            boolean voter,
            List<LockRecord> records,
            boolean foreign,
            long newestQueueTimestamp,
            int firstBusyKeyIndex,
            long pollDelayMillis)
            implements NodeResponse {}

    /** A release, purge, copy or admission has completed. */
    record Completed(boolean voter, long newestQueueTimestamp) implements NodeResponse {}

    /** The node wrote nothing. */
    enum Declined implements NodeResponse {
        /** The state or the client's registration is not the one that the last heartbeat returned. */
        STALE,
        /** The node is not a voter yet. */
        RECOVERING,
        /** A later round of the same attempt is recorded, or the request arrived after its deadline. */
        OUTDATED
    }

    /**
     * One page of a scan.
     *
     * @param purgeableKeys keys that have an expired reservation, or only queue entries
     */
    record Page(String cursor, List<ScannedRecord> records, List<String> purgeableKeys) implements NodeResponse {}

    /** A record that a scan has found, and how long its reservation still lasts. */
    record ScannedRecord(String key, LockRecord record, long reservedMillis) {}

    /**
     * The response to a heartbeat.
     *
     * @param registrations in the order of their arrival at the node, with this client's own
     * @param maxUnregisteredLeaseMillis the longest lease of a client of version 0.1.0, or 0
     */
    record HeartbeatAck(
            NodeRequest.Session session,
            boolean voter,
            long maxToken,
            long nodeMillis,
            List<Registration> registrations,
            long maxUnregisteredLeaseMillis)
            implements NodeResponse {}

    /** A heartbeat is refused, because a client of version 0.1.0 lists another number of nodes. */
    record NodeCountConflict(int nodeCount, long lastHeardMillis) implements NodeResponse {}

    /**
     * An error, or no response. The request may still have taken effect.
     *
     * @param permanent whether the server rejects the client's settings, so that a retry cannot succeed
     */
    record Failure(String reason, boolean permanent) implements NodeResponse {
        public Failure(String reason) {
            this(reason, false);
        }
    }
}
