package dev.redlock.internal.redis.failover;

import dev.redlock.internal.redis.connection.JedisConnectionFactory;
import dev.redlock.internal.redis.connection.NodeAddress;
import redis.clients.jedis.Connection;

/** A way to find the primary that holds the locks. */
interface Topology {

    /** Returns the node's name in messages, meters and node lists. */
    String getName();

    /** Returns what each Redis key starts with. */
    String getKeyPrefix();

    JedisConnectionFactory createDiscoveryConnectionFactory(NodeAddress discoveryNode);

    /** Adds the likely fix to a discovery node's error. */
    String addAdvice(String error);

    /** Throws if the discovery node does not know the primary. */
    TopologySnapshot readSnapshot(Connection connection, NodeAddress discoveryNode);
}
