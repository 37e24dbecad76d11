package dev.redlock.internal.quorum.transport;

import java.util.List;

/**
 * A node's record of the clients that use one node list and lease.
 *
 * @param id unique to this node; a registration that is suspended or closed never becomes active again
 * @param version rises with each heartbeat of its clients
 * @param inherited whether its last heartbeat reached an earlier incarnation, so that it may be out of date
 * @param addresses sorted
 * @param runIds for each address, its server's run id or {@link #UNKNOWN_RUN_ID}
 */
public record Registration(
        String id,
        Status status,
        long version,
        boolean inherited,
        long leaseMillis,
        List<String> addresses,
        List<String> runIds) {

    public static final String UNKNOWN_RUN_ID = "-";

    /** Whether the node accepts the batches of a registration's clients. */
    public enum Status {
        ACTIVE,
        /** Its clients stopped sending heartbeats. They must register again, after all present registrations. */
        SUSPENDED,
        /** All of its clients have closed. */
        CLOSED
    }
}
