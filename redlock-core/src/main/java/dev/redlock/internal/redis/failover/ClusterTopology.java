package dev.redlock.internal.redis.failover;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.redis.connection.ConnectionSettings;
import dev.redlock.internal.redis.connection.JedisConnectionFactory;
import dev.redlock.internal.redis.connection.NodeAddress;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.util.JedisClusterCRC16;
import redis.clients.jedis.util.JedisClusterHashTag;

/**
 * Polls a Redis Cluster for the owner of the slot that holds the state and all lock keys.
 *
 * <p>Redirections are never followed. Every script names the state, so only the server that has it can grant, and a
 * half-migrated slot refuses each script whose keys are not all there.
 */
final class ClusterTopology implements Topology {
    private static final String DEFAULT_TAG = "{redlock}";

    private final List<NodeAddress> seeds;
    private final String prefix;
    private final int slot;
    private final ConnectionSettings settings;

    ClusterTopology(List<NodeAddress> seeds, String prefix, ConnectionSettings settings) {
        if (seeds.stream().anyMatch(seed -> seed.database() != 0)) {
            throw new IllegalArgumentException(
                    "Redis Cluster has only database 0. Remove the /number from its addresses.");
        }
        // Only the first pair of braces counts, so those in users' keys change nothing.
        this.prefix = JedisClusterHashTag.getHashTag(prefix).equals(prefix) ? DEFAULT_TAG + prefix : prefix;
        this.slot = JedisClusterCRC16.getSlot(this.prefix.getBytes(UTF_8));
        this.seeds = seeds;
        this.settings = settings;
    }

    @Override
    public String getName() {
        return "cluster/" + slot;
    }

    @Override
    public String getKeyPrefix() {
        return prefix;
    }

    @Override
    public JedisConnectionFactory createDiscoveryConnectionFactory(NodeAddress discoveryNode) {
        return new JedisConnectionFactory(discoveryNode, settings);
    }

    @Override
    public TopologySnapshot readSnapshot(Connection connection, NodeAddress discoveryNode) {
        // CLUSTER SLOTS would omit the replicas that are down, and has no epochs.
        connection.sendCommand(Command.CLUSTER, "NODES");
        return parseSnapshot(connection.getBulkReply(), discoveryNode);
    }

    TopologySnapshot parseSnapshot(String reply, NodeAddress discoveryNode) {
        List<ClusterMember> members = reply.lines().map(ClusterMember::parse).toList();
        ClusterMember owner = members.stream()
                .filter(member -> member.ownsSlot(slot))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("no primary serves slot " + slot));
        List<ClusterMember> replicas = members.stream()
                .filter(member -> member.getPrimaryId().equals(owner.getId()))
                .toList();
        // A primary that was replaced during a partition may be the owner's predecessor, and still have replicas.
        Set<String> replacedIds = members.stream()
                .filter(ClusterMember::isReplacedPrimary)
                .map(ClusterMember::getId)
                .collect(Collectors.toSet());
        long orphanedCount = members.stream()
                .filter(member -> replacedIds.contains(member.getPrimaryId()))
                .count();
        return new TopologySnapshot(
                findConfiguredAddress(owner.getAddress(discoveryNode)),
                owner.getEpoch(),
                replicas.size() + (orphanedCount > 0 ? (int) orphanedCount + 1 : 0),
                Stream.concat(Stream.of(owner), replicas.stream())
                        .filter(member -> !member.hasFlag("noaddr"))
                        .map(member -> member.getAddress(discoveryNode))
                        .toList(),
                members.stream().map(ClusterMember::getId).collect(Collectors.toSet()));
    }

    /** A configured member keeps its own scheme and credentials, whichever node reports it. */
    private NodeAddress findConfiguredAddress(NodeAddress address) {
        return seeds.stream().filter(address::isSameServer).findFirst().orElse(address);
    }

    @Override
    public String addAdvice(String error) {
        return error.contains("cluster support disabled")
                ? "it is not in a cluster; turn off the cluster setting"
                : error;
    }
}
