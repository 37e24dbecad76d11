package dev.redlock.store.zookeeper;

import dev.redlock.store.common.SessionQueue.EntryId;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.utils.ZKPaths;

/**
 * The stored layout: an entry is the ephemeral node {@code /redlock/v1/<bucket>/<key hash>-<name>}. The 256 buckets are
 * permanent, so a lock needs no parent node of its own to be created and deleted.
 */
final class NodePaths {
    static final String ROOT = "/redlock/v1";
    static final String TOKEN_RANGE = ROOT + "/tokens";
    static final int HASH_LENGTH = 64;

    private NodePaths() {}

    static String getEntryPath(EntryId id) {
        return getBucketPath(id.key()) + "/" + id.key() + "-" + id.name();
    }

    static EntryId parseNodeName(String nodeName) {
        return new EntryId(nodeName.substring(0, HASH_LENGTH), nodeName.substring(HASH_LENGTH + 1));
    }

    static String getBucketPath(String key) {
        return ROOT + "/" + key.substring(0, 2);
    }

    static List<String> getBucketPaths(List<String> keys) {
        return keys.stream().map(NodePaths::getBucketPath).distinct().toList();
    }

    /** Returns the path for a call that bypasses Curator. */
    static String addNamespace(CuratorFramework curator, String path) {
        return curator.getNamespace().isEmpty() ? path : ZKPaths.makePath(curator.getNamespace(), path);
    }
}
