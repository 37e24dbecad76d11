package dev.redlock.faults;

import dev.redlock.LockClient;
import dev.redlock.Redlock;
import dev.redlock.fixture.ClientFactory;
import dev.redlock.fixture.RedisTestSupport;
import dev.redlock.fixture.ResourceStack;
import dev.redlock.spi.LockClients;
import dev.redlock.spi.StoreContext;
import dev.redlock.testbed.FaultProxy;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** One test's servers and clients. No client that it returns skips the recovery wait. Nodes are numbered from 1. */
final class ClusterFixture {
    private final ResourceStack resources;
    private RedisServers servers;
    private Duration lease;

    ClusterFixture(ResourceStack resources) {
        this.resources = resources;
    }

    /** Starts servers that already vote. Clients get this lease unless they specify another. */
    void start(int nodeCount, Duration lease, String... arguments) {
        startEmpty(nodeCount, lease, arguments);
        bootstrap(getAddresses());
    }

    /** Starts servers that no client has used. */
    void startEmpty(int nodeCount, Duration lease, String... arguments) {
        this.servers = resources.push(RedisServers.start(nodeCount, arguments));
        this.lease = lease;
    }

    void startWithFakeClocks(int nodeCount, Duration lease) {
        this.servers = resources.push(RedisServers.startWithFakeClocks(nodeCount));
        this.lease = lease;
        bootstrap(getAddresses());
    }

    /** Admits new servers without the recovery wait, through a client that then closes. */
    void bootstrap(List<String> addresses) {
        try (LockClient client = Redlock.builder()
                .nodes(addresses)
                .lease(lease)
                .skipRecoveryWait(true)
                .build()) {
            RedisTestSupport.awaitAllVoters(client);
        }
    }

    Duration getLease() {
        return lease;
    }

    RedisServer getNode(int nodeNumber) {
        return servers.get(nodeNumber - 1);
    }

    List<RedisServer> getNodes() {
        return servers.getAll();
    }

    List<String> getAddresses() {
        return servers.getAddresses();
    }

    ClientNetwork createNetwork() {
        return createNetwork(getNodes());
    }

    ClientNetwork createNetwork(List<RedisServer> nodes) {
        return new ClientNetwork(
                nodes.stream().map(RedisServer::getAddress).toList(),
                nodes.stream().map(node -> resources.push(FaultProxy.to(node))).toList());
    }

    LockClient connect() {
        return connect(getAddresses(), lease);
    }

    LockClient connect(List<String> addresses, Duration lease) {
        return resources.push(Redlock.builder().nodes(addresses).lease(lease).build());
    }

    LockClient connect(ClientNetwork network) {
        return connect(network, lease);
    }

    LockClient connect(ClientNetwork network, Duration lease) {
        return connect(network, lease, LockClients.createContext());
    }

    LockClient connectWithClockOffset(ClientNetwork network, Duration offset) {
        return connectWithClockOffset(network, () -> offset);
    }

    /** The client's wall clock is the system's plus the supplier's present value. */
    LockClient connectWithClockOffset(ClientNetwork network, Supplier<Duration> offset) {
        StoreContext context = LockClients.createContext();
        return connect(
                network,
                lease,
                context.withWallClock(
                        () -> context.getWallMicros() + offset.get().toMillis() * 1000));
    }

    /** The client's polling interval is an hour, so that only a notification can wake its waiters. */
    LockClient connectWithoutPolling() {
        return connect(createNetwork(), lease, LockClients.createContext().withRandom(new RandomGenerator() {
            @Override
            public long nextLong() {
                return ThreadLocalRandom.current().nextLong();
            }

            @Override
            public long nextLong(long bound) {
                return Duration.ofHours(1).toNanos();
            }
        }));
    }

    /** Injects a fault exactly between a node's grant and its delivery. See {@link ClientFactory}. */
    LockClient connectWithGrantFilter(ClientNetwork network, IntPredicate grantFilter) {
        return resources.push(ClientFactory.connect(
                network.nodeAddresses(), network.getProxyAddresses(), lease, LockClients.createContext(), grantFilter));
    }

    private LockClient connect(ClientNetwork network, Duration lease, StoreContext context) {
        return resources.push(
                ClientFactory.connect(network.nodeAddresses(), network.getProxyAddresses(), lease, context));
    }
}
