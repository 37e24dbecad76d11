package dev.redlock.store.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.apache.curator.CuratorZookeeperClient;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;

/** Creates and deletes one client's ephemeral nodes, within {@link ZooKeeperLimits#MAX_SESSION_PATH_BYTES}. */
final class EphemeralNodes {
    /** Clients that are built on one {@code CuratorFramework} share its session, and so its limit. */
    private static final Map<CuratorZookeeperClient, Semaphore> FREE_BYTES_BY_SESSION =
            Collections.synchronizedMap(new WeakHashMap<>());

    /** The header, flags and ACL of one create operation. */
    private static final int CREATE_OVERHEAD_BYTES = 64;

    private final CuratorFramework curator;
    private final Semaphore freeSessionBytes;

    /** The length field, chroot and namespace that each path has in a server's transaction. */
    private final int pathOverheadBytes;

    /** Every node that may exist, from before its creation is sent until its deletion is confirmed. */
    private final Set<String> ownedPaths = ConcurrentHashMap.newKeySet();

    private final Set<String> pendingDeletions = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    EphemeralNodes(CuratorFramework curator) {
        this.curator = curator;
        freeSessionBytes = FREE_BYTES_BY_SESSION.computeIfAbsent(
                curator.getZookeeperClient(), _ -> new Semaphore(ZooKeeperLimits.MAX_SESSION_PATH_BYTES));
        String chroot =
                curator.getZookeeperClient().getCurrentConnectionString().replaceFirst("^[^/]*", "");
        String namespace = curator.getNamespace().isEmpty() ? "" : "/" + curator.getNamespace();
        pathOverheadBytes = Integer.BYTES + (chroot + namespace).getBytes(UTF_8).length;
    }

    /** Counts the paths against the limits. It must precede {@link #createNodes}. */
    void allocatePaths(List<String> paths, int dataLength) {
        int pathBytes = paths.stream().mapToInt(this::countPathBytes).sum();
        int requestBytes = pathBytes + paths.size() * (dataLength + CREATE_OVERHEAD_BYTES);
        if (requestBytes > ZooKeeperLimits.MAX_REQUEST_BYTES) {
            throw new IllegalStateException("a lock on " + paths.size() + " keys needs a request of " + requestBytes
                    + " bytes, but the limit that follows from jute.maxbuffer is " + ZooKeeperLimits.MAX_REQUEST_BYTES
                    + ". Lock fewer keys at once, or use a shorter path in the connect string.");
        }
        if (!freeSessionBytes.tryAcquire(pathBytes)) {
            throw new IllegalStateException("this client holds or waits for " + ownedPaths.size() + " keys, and "
                    + paths.size() + " more would exceed the limit of " + ZooKeeperLimits.MAX_SESSION_PATH_BYTES
                    + " bytes of ephemeral paths per session, which follows from jute.maxbuffer. Release locks, or"
                    + " distribute them over clients with separate sessions.");
        }
        ownedPaths.addAll(paths);
    }

    /** Creates all nodes or none. */
    void createNodes(List<String> paths, byte[] data) throws Exception {
        List<CuratorOp> operations = new ArrayList<>();
        for (String path : paths) {
            operations.add(curator.transactionOp()
                    .create()
                    .withMode(CreateMode.EPHEMERAL)
                    .forPath(path, data));
        }
        try {
            curator.transaction().forOperations(operations);
        } finally {
            if (closed) {
                // The deletions of the close may have been sent before this write.
                deleteInBackground(paths);
            }
        }
    }

    /** Deletes the nodes, or leaves that to {@link #retryPendingDeletions}. */
    void deleteNodes(List<String> paths) throws Exception {
        List<String> existingPaths = paths.stream().filter(ownedPaths::contains).toList();
        if (existingPaths.isEmpty()) {
            return;
        }
        try {
            curator.getZookeeperClient()
                    .getZooKeeper()
                    .multi(existingPaths.stream()
                            .map(path -> Op.delete(NodePaths.addNamespace(curator, path), -1))
                            .toList());
            existingPaths.forEach(this::releasePath);
        } catch (Exception e) {
            // A session's requests stay in order, so a later delete also covers a create whose response was lost.
            pendingDeletions.addAll(existingPaths);
            if (!(e instanceof KeeperException.NoNodeException)) {
                throw e;
            }
        }
    }

    void retryPendingDeletions() throws Exception {
        for (String path : pendingDeletions) {
            curator.delete()
                    .quietly()
                    .inBackground((_, event) -> {
                        if (event.getResultCode() == Code.OK.intValue()
                                || event.getResultCode() == Code.NONODE.intValue()) {
                            releasePath(path);
                        }
                    })
                    .forPath(path);
        }
    }

    /** Has Curator delete every remaining node, for a session that outlives this client. */
    void close() {
        closed = true;
        deleteInBackground(ownedPaths);
    }

    private void deleteInBackground(Collection<String> paths) {
        for (String path : paths) {
            try {
                curator.delete()
                        .quietly()
                        .guaranteed()
                        .inBackground((_, _) -> releasePath(path))
                        .forPath(path);
            } catch (Exception curatorClosed) {
                // The session has ended, and its nodes with it.
                return;
            }
        }
    }

    private void releasePath(String path) {
        pendingDeletions.remove(path);
        if (ownedPaths.remove(path)) {
            freeSessionBytes.release(countPathBytes(path));
        }
    }

    private int countPathBytes(String path) {
        return pathOverheadBytes + path.length();
    }
}
