package dev.redlock;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A read-only view of a client and its store. Only {@link #holders} does I/O. No value contains a password. */
public interface LockInspector {

    /** What the client last learned about its store. */
    Store store();

    /** This client's counts. */
    Counts counts();

    /** Up to {@code limit} keys that this client holds or waits for. */
    List<LocalLock> localLocks(int limit);

    /**
     * Asks the store who holds a key, in any process.
     *
     * @throws LockUnavailableException if the store does not answer
     */
    List<Holder> holders(String key);

    /**
     * A store's state.
     *
     * @param available whether a lock can be granted now
     * @param spareNodes how many more nodes may fail before that changes
     * @param nodes empty for a store that does not expose its members
     * @param secondRounds acquires so far that had to be repeated with a higher token
     * @param degradedAdmissions nodes admitted so far without a majority of voters to take the token floor from
     * @param warnings conditions that an operator should know of, such as a change of the node list in progress
     */
    record Store(
            String name,
            boolean available,
            int spareNodes,
            List<Node> nodes,
            long secondRounds,
            long degradedAdmissions,
            List<String> warnings) {}

    /**
     * One Redis node. Nodes are always listed in the configured order.
     *
     * @param problem why the node is down
     * @param admissionWait how long a young node still has to wait
     * @param calls round trips so far, which together took {@code callTime}
     * @param clockOffset the node's wall clock minus this client's
     * @param evictionPolicy the {@code maxmemory-policy}, only if it can evict keys
     */
    record Node(
            String address,
            NodeState state,
            @Nullable String problem,
            Duration admissionWait,
            long calls,
            Duration callTime,
            long errors,
            Duration clockOffset,
            @Nullable String evictionPolicy) {}

    /** Whether a node's grants count. */
    enum NodeState {
        /** Its grants count towards a majority. */
        VOTER,
        /** It may have forgotten grants, and waits for them to end. */
        YOUNG,
        /** It is unreachable, failing or refused. */
        DOWN
    }

    /** Open leases and waiters now; renewals and losses so far. */
    record Counts(long held, long waiters, long renewals, long losses) {}

    /** This client's open leases on some keys, and its waiters. The token is 0 unless one is held exclusively. */
    record LocalLock(List<String> keys, int leases, long fencingToken, Duration heldFor, int waiters) {}

    /**
     * A process that holds a key.
     *
     * @param process {@code pid@host}, or a note that the holder is not a client of this library
     * @param fencingToken the first token of its turn, or 0 if it has none
     */
    record Holder(String process, @Nullable Instant since, long fencingToken, boolean shared) {}
}
