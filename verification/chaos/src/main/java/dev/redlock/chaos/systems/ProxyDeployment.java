package dev.redlock.chaos.systems;

import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import dev.redlock.testbed.Replication;
import dev.redlock.testbed.SwitchingProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * One endpoint of a managed service: a proxy that switches between a primary and its replica while connections stay
 * open. The two count as one server.
 */
final class ProxyDeployment implements Deployment {
    private final RedisServers servers = Replication.startServers(2);
    private final SwitchingProxy proxy = SwitchingProxy.to(servers.get(0));
    private final Network network;
    private final Duration lease;
    private RedisServer primary = servers.get(0);
    private RedisServer replica = servers.get(1);

    ProxyDeployment(int clientCount, Duration lease) {
        this.lease = lease;
        network = new Network(clientCount, List.of(proxy.getPort()), lease);
        followPrimary();
    }

    @Override
    public ClientSettings getClientSettings(int clientIndex) {
        return network.createClientSettings(clientIndex, List.of(0), Map.of());
    }

    @Override
    public int getServerCount() {
        return 1;
    }

    @Override
    public List<Fault> getFaults() {
        List<Fault> faults = new ArrayList<>(network.getFaults());
        faults.add(Fault.onServers("switched to lagging replica", 1, context -> {
            failOver(context.random());
            return this::followPrimary;
        }));
        faults.add(new Fault("switched to lagging replica, new client", 1, 1, context -> {
            Runnable connectNewClient = context.prepareReplacementClient();
            failOver(context.random());
            connectNewClient.run();
            return this::followPrimary;
        }));
        faults.add(Fault.onServers("switched to empty server", 1, _ -> {
            replica.restartEmpty();
            switchToReplica();
            return this::followPrimary;
        }));
        // Clients that are idle or frozen throughout find the same run_id behind their connection again.
        faults.add(Fault.onServers("failover and failback", 1, context -> {
            failOver(context.random());
            followPrimary();
            failOver(context.random());
            return this::followPrimary;
        }));
        return faults;
    }

    @Override
    public void close() {
        network.close();
        proxy.close();
        servers.close();
    }

    /** The replica misses the writes of up to half a lease. */
    private void failOver(Random random) throws InterruptedException {
        Replication.promote(replica);
        Thread.sleep(random.nextLong(lease.toMillis() / 2));
        switchToReplica();
    }

    private void switchToReplica() {
        RedisServer promoted = replica;
        replica = primary;
        primary = promoted;
        proxy.switchTo(primary);
    }

    private void followPrimary() {
        Replication.follow(primary, List.of(replica));
    }
}
