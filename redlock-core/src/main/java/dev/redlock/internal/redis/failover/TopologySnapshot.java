package dev.redlock.internal.redis.failover;

import dev.redlock.internal.redis.connection.NodeAddress;
import java.util.List;
import java.util.Set;

/**
 * Where one discovery node sees the primary.
 *
 * @param epoch rises with each failover
 * @param replicaCount how many other servers could be promoted, whether they are up or not
 * @param discoveryNodes more servers to poll, in case the configured ones are removed
 * @param memberIds the ids of all servers that the discovery node knows, which tell one cluster from another
 */
record TopologySnapshot(
        NodeAddress primary, long epoch, int replicaCount, List<NodeAddress> discoveryNodes, Set<String> memberIds) {}
