package dev.redlock.internal.quorum.transport;

import java.util.List;

/** A message to a node. Keys have no prefix yet. An empty {@code queueEntry} means none. */
public sealed interface NodeRequest {

    /** Returns how much of a batch this request fills. */
    default int getKeyCount() {
        return this instanceof KeyRequest request ? request.keys().size() : 1;
    }

    /** A request on lock keys. Several can share one script call. */
    sealed interface KeyRequest extends NodeRequest {
        List<String> keys();
    }

    /** Writes a record on all of the keys or none. */
    sealed interface RecordWrite extends KeyRequest {
        LockRecord record();

        String queueEntry();

        /** The ids of other owners' records that this client has observed for their whole lease span. */
        List<String> expiredRecordIds();
    }

    /**
     * Asks a voter for the lock. If it is busy, the node keeps {@code queueEntry}.
     *
     * @param firstToken with {@code lastToken}, the block of tokens to allocate; 0 for a shared lock
     */
    record Acquire(
            List<String> keys,
            LockRecord record,
            long firstToken,
            long lastToken,
            String queueEntry,
            List<String> expiredRecordIds)
            implements RecordWrite {}

    /**
     * Replaces or re-creates a holder's record, also on a recovering node, and removes {@code queueEntry}.
     *
     * @param notAfterNodeMillis if positive, the time on the node's clock after which it declines the request
     */
    record Renew(
            List<String> keys,
            LockRecord record,
            String queueEntry,
            List<String> expiredRecordIds,
            long notAfterNodeMillis)
            implements RecordWrite {}

    /**
     * Removes an owner's records and lock keys, and notifies the next waiter.
     *
     * @param withdrawal whether the node must also refuse this owner's reservations that arrive later
     */
    record Release(List<String> keys, String owner, String queueEntry, QueueAction queueAction, boolean withdrawal)
            implements KeyRequest {}

    /** What a release does with its queue entry. */
    enum QueueAction {
        REMOVE,
        KEEP_AS_READER,
        KEEP_AS_WRITER
    }

    /** Ends the leases of the given records, and removes expired reservations and queue entries. */
    record PurgeExpired(List<String> keys, List<String> expiredRecordIds) implements KeyRequest {}

    /** Writes a reservation that another node has. */
    record CopyReservation(String key, LockRecord record) implements KeyRequest {
        @Override
        public List<String> keys() {
            return List.of(key);
        }
    }

    /** Reads who holds a key. */
    record ReadHolders(String key) implements KeyRequest {
        @Override
        public List<String> keys() {
            return List.of(key);
        }
    }

    /**
     * Reads one page of the lock table.
     *
     * @param intervalMillis if positive, a new pass is empty if any client has scanned within this time
     */
    record Scan(String cursor, ScanFilter filter, long intervalMillis) implements NodeRequest {
        /** The cursor before the first page and after the last. */
        public static final String BOUNDARY_CURSOR = "0";
    }

    /** Which records a scan returns. */
    enum ScanFilter {
        /** Those that their holders should have renewed by now. */
        OVERDUE,
        RESERVATIONS
    }

    /**
     * Registers the client, and starts a new incarnation if the node's state is stale.
     *
     * @param nonce the id of a new incarnation or registration
     * @param distrustedIncarnation an incarnation that the node must replace, or empty
     * @param closing whether the client removes itself from its registration
     * @param suspensions registrations to suspend, unless their version has changed
     * @param removedRegistrationIds suspended or closed registrations to remove
     */
    record Heartbeat(
            String nonce,
            Session lastSession,
            String distrustedIncarnation,
            boolean closing,
            long leaseMillis,
            List<String> addresses,
            List<String> runIds,
            List<Registration> suspensions,
            List<String> removedRegistrationIds)
            implements NodeRequest {}

    /** The incarnation and registration that a heartbeat has returned. A node refuses batches once either has changed. */
    record Session(String incarnation, String registrationId) {
        public static final Session NONE = new Session("-", "-");
    }

    /** Raises the token floor and makes the node a voter, if it still has this incarnation. */
    record Admit(String incarnation, long tokenFloor) implements NodeRequest {}
}
