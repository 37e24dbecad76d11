package dev.redlock.store.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.spi.Capability;
import dev.redlock.store.common.SessionQueue;
import dev.redlock.store.common.TokenRange;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores entries as ephemeral nodes, at the {@link NodePaths}. Curator's lock recipes do not fit: they park a thread per
 * waiter, tie a lock to its thread, and have no token.
 */
final class ZooKeeperSessionQueue implements SessionQueue {
    private static final Logger log = LoggerFactory.getLogger(ZooKeeperSessionQueue.class);

    /** A reservation needs TTL nodes, which servers refuse by default. */
    private static final Set<Capability> CAPABILITIES =
            Set.of(Capability.FAIR, Capability.SHARED, Capability.SEVERAL_KEYS);

    /** Three intervals just exceed the quarter of the timeout after which a heartbeat counts. */
    private static final int HEARTBEATS_PER_TIMEOUT = 11;

    /** The assumed age of a session that this client did not create. It exceeds every session timeout. */
    private static final Duration UNKNOWN_SESSION_AGE = Duration.ofDays(30);

    private final CuratorFramework curator;
    private final boolean ownsCurator;
    private final EphemeralNodes nodes;
    private final SnapshotReader reader;
    private final NodeWatches watches = new NodeWatches();

    // Only the heartbeat thread uses these.
    private @Nullable ZooKeeper handle;
    private SessionDeadlineTracker deadlineTracker;
    private long nextHandleCreatedAfterNanos;
    private Duration expectedTimeout;

    /** Starts the {@code curator} if this queue owns it. */
    ZooKeeperSessionQueue(CuratorFramework curator, boolean ownsCurator, Duration lease) {
        this.curator = curator;
        this.ownsCurator = ownsCurator;
        this.expectedTimeout = Duration.ofMillis(lease.toMillis());
        nextHandleCreatedAfterNanos = System.nanoTime() - (ownsCurator ? 0 : UNKNOWN_SESSION_AGE.toNanos());
        deadlineTracker = new SessionDeadlineTracker(nextHandleCreatedAfterNanos);
        if (ownsCurator) {
            curator.start();
        }
        nodes = new EphemeralNodes(curator);
        reader = new SnapshotReader(curator);
    }

    @Override
    public Set<Capability> getCapabilities() {
        return CAPABILITIES;
    }

    @Override
    public Session sendHeartbeat() throws Exception {
        try {
            return confirmSession();
        } catch (KeeperException.NoAuthException | KeeperException.AuthFailedException e) {
            throw new IllegalArgumentException(
                    "ZooKeeper denies access to " + NodePaths.addNamespace(curator, NodePaths.ROOT) + " (" + e.code()
                            + "). Check the credentials (redlock.username and redlock.password) and the node's ACL.",
                    e);
        }
    }

    private Session confirmSession() throws Exception {
        long sentNanos = System.nanoTime();
        // A handle has one session for its whole lifetime.
        ZooKeeper currentHandle = getHandle();
        if (!currentHandle.equals(handle)) {
            handle = currentHandle;
            deadlineTracker = new SessionDeadlineTracker(nextHandleCreatedAfterNanos);
        }
        nextHandleCreatedAfterNanos = sentNanos;
        try {
            // Unlike a read or a sync, a transaction needs a quorum, even if it changes nothing.
            currentHandle.multi(List.of(Op.check(NodePaths.addNamespace(curator, NodePaths.ROOT), -1)));
        } catch (KeeperException.NoNodeException e) {
            createIfAbsent(NodePaths.ROOT, "");
            return confirmSession();
        }
        Duration timeout = Duration.ofMillis(currentHandle.getSessionTimeout());
        if (!timeout.equals(expectedTimeout)) {
            log.warn(
                    "Locks last for the ZooKeeper session's timeout of {} ms, and not for {} ms. Set the lease to a"
                            + " timeout that the servers allow, and give your own CuratorFramework the same.",
                    timeout.toMillis(),
                    expectedTimeout.toMillis());
            expectedTimeout = timeout;
        }
        long deadlineNanos = deadlineTracker.recordHeartbeat(sentNanos, System.nanoTime(), timeout);
        nodes.retryPendingDeletions();
        return new Session(currentHandle.getSessionId(), deadlineNanos, timeout.dividedBy(HEARTBEATS_PER_TIMEOUT));
    }

    @Override
    public QueueSnapshot addEntries(List<EntryId> ids, String text, List<String> snapshotKeys) throws Exception {
        List<String> paths = ids.stream().map(NodePaths::getEntryPath).toList();
        byte[] data = text.getBytes(UTF_8);
        // Otherwise the failed writes of an outage would use up the session's limit.
        if (!curator.getZookeeperClient().blockUntilConnectedOrTimedOut()) {
            throw new KeeperException.ConnectionLossException();
        }
        nodes.allocatePaths(paths, data.length);
        try {
            nodes.createNodes(paths, data);
        } catch (KeeperException.NoNodeException e) {
            for (String bucketPath : NodePaths.getBucketPaths(snapshotKeys)) {
                createIfAbsent(bucketPath, "");
            }
            nodes.createNodes(paths, data);
        }
        SnapshotReader.Result result = reader.readSnapshot(snapshotKeys);
        // A check before the write would cost each lock a round trip. The limit's margin covers concurrent writes.
        if (result.maxBucketSize() > ZooKeeperLimits.MAX_NODES_PER_BUCKET) {
            nodes.deleteNodes(paths);
            throw new IllegalStateException("the key's bucket would have " + result.maxBucketSize()
                    + " holders and waiters, but the limit that follows from jute.maxbuffer is "
                    + ZooKeeperLimits.MAX_NODES_PER_BUCKET);
        }
        return result.snapshot();
    }

    @Override
    public QueueSnapshot readSnapshot(List<String> keys) throws Exception {
        return reader.readSnapshot(keys).snapshot();
    }

    @Override
    public boolean containsEntry(EntryId id) throws Exception {
        return getHandle().exists(NodePaths.addNamespace(curator, NodePaths.getEntryPath(id)), false) != null;
    }

    @Override
    public void removeEntries(List<EntryId> ids) throws Exception {
        nodes.deleteNodes(ids.stream().map(NodePaths::getEntryPath).toList());
    }

    @Override
    public Reservation addReservation(EntryId grantEntry, List<EntryId> ids, String text, Duration duration) {
        throw new UnsupportedOperationException("The ZooKeeper store does not support holdAtLeast");
    }

    @Override
    public Runnable watchEntry(EntryId id, Runnable callback) throws Exception {
        return watches.watchNode(getHandle(), NodePaths.addNamespace(curator, NodePaths.getEntryPath(id)), callback);
    }

    @Override
    public void replaceTokenRange(TokenRange expected, long newStart) throws Exception {
        if (expected.equals(TokenRange.NONE)) {
            createIfAbsent(NodePaths.TOKEN_RANGE, Long.toString(newStart));
            return;
        }
        try {
            curator.setData()
                    .withVersion((int) expected.version())
                    .forPath(NodePaths.TOKEN_RANGE, Long.toString(newStart).getBytes(UTF_8));
        } catch (KeeperException.BadVersionException replacedConcurrently) {
            // The caller reads the new range.
        }
    }

    @Override
    public void close() {
        if (ownsCurator) {
            curator.close();
        } else {
            nodes.close();
        }
    }

    private void createIfAbsent(String path, String text) throws Exception {
        try {
            curator.create().creatingParentsIfNeeded().forPath(path, text.getBytes(UTF_8));
        } catch (KeeperException.NodeExistsException createdConcurrently) {
            // The node exists, which is all that the caller needs.
        }
    }

    private ZooKeeper getHandle() throws Exception {
        return curator.getZookeeperClient().getZooKeeper();
    }
}
