package dev.redlock.store.zookeeper;

import org.apache.jute.BinaryInputArchive;
import org.apache.zookeeper.client.ZKClientConfig;

/** The size limits that follow from {@code jute.maxbuffer}. Each leaves a margin of at least a quarter. */
final class ZooKeeperLimits {
    /** A larger request or response closes the connection. A higher local setting says nothing about the servers. */
    private static final int MAX_PACKET_BYTES =
            Math.min(BinaryInputArchive.maxBuffer, ZKClientConfig.CLIENT_MAX_PACKET_LENGTH_DEFAULT);

    /**
     * The transaction that closes a session lists all its ephemeral paths. Servers write it at any size, but cannot
     * replicate it or read it at a restart if it exceeds twice {@code jute.maxbuffer} (ZOOKEEPER-4306).
     */
    static final int MAX_SESSION_PATH_BYTES = 2 * MAX_PACKET_BYTES * 3 / 4;

    static final int MAX_REQUEST_BYTES = MAX_PACKET_BYTES * 3 / 4;

    /** A bucket is listed in one response, in which a node's name takes less than 128 bytes. */
    static final int MAX_NODES_PER_BUCKET = MAX_PACKET_BYTES * 3 / 4 / 128;

    /** Servers allow 1,000 reads in a request, and a node's data and stat take less than 512 bytes. */
    static final int MAX_READS_PER_REQUEST = Math.min(256, MAX_REQUEST_BYTES / 512);

    private ZooKeeperLimits() {}
}
