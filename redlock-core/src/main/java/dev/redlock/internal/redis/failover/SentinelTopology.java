package dev.redlock.internal.redis.failover;

import dev.redlock.internal.redis.connection.ConnectionSettings;
import dev.redlock.internal.redis.connection.JedisConnectionFactory;
import dev.redlock.internal.redis.connection.NodeAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;

/** Polls Sentinels. The credentials in an address are that Sentinel's; its scheme and database are also the primary's. */
final class SentinelTopology implements Topology {
    static final int DEFAULT_PORT = 26379;

    private final String masterName;
    private final String prefix;
    private final ConnectionSettings settings;

    SentinelTopology(String masterName, List<NodeAddress> sentinels, String prefix, ConnectionSettings settings) {
        if (sentinels.stream().map(NodeAddress::database).distinct().count() > 1) {
            throw new IllegalArgumentException(
                    "The Sentinels' addresses name different databases. End each with the same /number.");
        }
        this.masterName = masterName;
        this.prefix = prefix;
        this.settings = settings;
    }

    @Override
    public String getName() {
        return "sentinel/" + masterName;
    }

    @Override
    public String getKeyPrefix() {
        return prefix;
    }

    @Override
    public JedisConnectionFactory createDiscoveryConnectionFactory(NodeAddress sentinel) {
        // A Sentinel has no databases, and refuses a password unless it has one of its own.
        return new JedisConnectionFactory(
                new NodeAddress(
                        sentinel.host(), sentinel.port(), 0, sentinel.tls(), sentinel.username(), sentinel.password()),
                new ConnectionSettings(null, null, settings.sslContext()));
    }

    @Override
    public TopologySnapshot readSnapshot(Connection connection, NodeAddress sentinel) {
        connection.sendCommand(Command.SENTINEL, "MASTER", masterName);
        // During a failover, only this command already names the promoted replica.
        connection.sendCommand(Command.SENTINEL, "GET-MASTER-ADDR-BY-NAME", masterName);
        Map<String, String> fields = BuilderFactory.STRING_MAP.build(connection.getOne());
        List<String> hostAndPort = connection.getMultiBulkReply();
        return new TopologySnapshot(
                new NodeAddress(
                        hostAndPort.get(0),
                        Integer.parseInt(hostAndPort.get(1)),
                        sentinel.database(),
                        sentinel.tls(),
                        null,
                        null),
                Long.parseLong(fields.get("config-epoch")),
                Integer.parseInt(fields.get("num-slaves")),
                List.of(),
                Set.of());
    }

    @Override
    public String addAdvice(String error) {
        if (error.startsWith("NOAUTH")) {
            return "this Sentinel has a password, so put it in its address, as in redis://:password@host:26379";
        }
        return error.contains("unknown command") ? "it is not a Sentinel; list the Sentinels as the nodes" : error;
    }
}
