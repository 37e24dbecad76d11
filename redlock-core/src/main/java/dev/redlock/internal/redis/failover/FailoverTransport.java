package dev.redlock.internal.redis.failover;

import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.NodeTransport;
import dev.redlock.internal.quorum.transport.RequestQueue;
import dev.redlock.internal.redis.connection.ConnectionSettings;
import dev.redlock.internal.redis.connection.JedisConnectionFactory;
import dev.redlock.internal.redis.connection.JedisSession;
import dev.redlock.internal.redis.connection.NodeAddress;
import dev.redlock.internal.redis.connection.RedisAddressParser;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node that is whichever server is the primary now. */
public final class FailoverTransport implements NodeTransport {
    private static final Logger log = LoggerFactory.getLogger(FailoverTransport.class);

    private final Topology topology;
    private final ConnectionSettings settings;
    private final @Nullable Integer replicaAcks;
    private final ExecutorService executor;
    private final PrimaryResolver resolver;
    private volatile @Nullable Target target;

    /** The server of the latest connection, and that connection's listener. */
    private record Target(NodeAddress primary, Listener listener) {}

    private FailoverTransport(
            Topology topology, List<NodeAddress> seeds, ConnectionSettings settings, @Nullable Integer replicaAcks) {
        this.topology = topology;
        this.settings = settings;
        this.replicaAcks = replicaAcks;
        this.executor = JedisSession.createExecutor(topology.getName());
        this.resolver = new PrimaryResolver(topology, seeds, executor, this::onPrimaryChanged);
    }

    public static NodeTransport createForSentinel(
            String masterName,
            List<String> addresses,
            String prefix,
            ConnectionSettings settings,
            @Nullable Integer replicaAcks) {
        List<NodeAddress> sentinels = RedisAddressParser.parse(addresses, SentinelTopology.DEFAULT_PORT);
        return new FailoverTransport(
                new SentinelTopology(masterName, sentinels, prefix, settings), sentinels, settings, replicaAcks);
    }

    public static NodeTransport createForCluster(
            List<String> addresses, String prefix, ConnectionSettings settings, @Nullable Integer replicaAcks) {
        List<NodeAddress> seeds = RedisAddressParser.parse(addresses);
        return new FailoverTransport(new ClusterTopology(seeds, prefix, settings), seeds, settings, replicaAcks);
    }

    @Override
    public String getAddress() {
        return topology.getName();
    }

    @Override
    public Connection connect(RequestQueue queue, Listener listener) {
        resolver.triggerPoll();
        JedisSession session = new JedisSession(topology.getKeyPrefix(), queue, listener, executor);
        executor.execute(() -> runSession(session, listener));
        return session;
    }

    private void runSession(JedisSession session, Listener listener) {
        TopologySnapshot snapshot = resolver.awaitSnapshot();
        if (snapshot == null) {
            listener.onFailure(resolver.describeFailure());
            return;
        }
        NodeAddress primary = snapshot.primary();
        target = new Target(primary, listener);
        // The primary may have changed since the snapshot was read.
        disconnectIfPrimaryChanged();
        session.run(
                new JedisConnectionFactory(primary, settings, "primary " + primary + ": "),
                new ReplicatedPrimaryTerm(primary, this::computeRequiredAcks, resolver::triggerPoll));
    }

    /** With the primary itself, a majority. Never 0 by default: a lone primary may be one side of a partition. */
    private int computeRequiredAcks(int onlineReplicaCount) {
        TopologySnapshot snapshot = resolver.getSnapshot();
        int replicaCount = Math.max(onlineReplicaCount, snapshot == null ? 0 : snapshot.replicaCount());
        return replicaAcks != null ? replicaAcks : Math.max(1, (replicaCount + 1) / 2);
    }

    private void onPrimaryChanged(NodeAddress primary) {
        log.info("The primary of lock node {} is {}", topology.getName(), primary);
        disconnectIfPrimaryChanged();
    }

    private void disconnectIfPrimaryChanged() {
        Target connected = target;
        TopologySnapshot snapshot = resolver.getSnapshot();
        if (connected != null && snapshot != null && !connected.primary().isSameServer(snapshot.primary())) {
            connected.listener().onFailure(new NodeResponse.Failure("its primary is now " + snapshot.primary()));
        }
    }

    @Override
    public void close() {
        resolver.close();
        executor.shutdown();
    }
}
