package dev.redlock.chaos.systems;

import dev.redlock.testbed.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One Redis server, or several independent ones. */
final class QuorumDeployment implements Deployment {
    private final RedisNodes nodes;
    private final Duration lease;

    QuorumDeployment(int serverCount, int clientCount, Duration lease) {
        this.lease = lease;
        nodes = RedisNodes.start(serverCount, clientCount, lease);
    }

    @Override
    public ClientSettings getClientSettings(int clientIndex) {
        return nodes.createClientSettings(
                clientIndex, IntStream.range(0, getServerCount()).boxed().toList());
    }

    @Override
    public int getServerCount() {
        return nodes.servers().size();
    }

    /** With a data loss on a majority, at most one other server then has a wrong clock, as the token rule assumes. */
    @Override
    public int getMaxFaultyServerCount() {
        return Math.max(1, getServerCount() - 1);
    }

    @Override
    public List<Fault> getFaults() {
        int majority = getServerCount() / 2 + 1;
        List<Fault> faults = new ArrayList<>(nodes.network().getFaults());
        faults.addAll(nodes.createServerFaults(majority));
        faults.addAll(nodes.createTotalDataLossFaults());
        faults.addAll(nodes.clocks().createMajorityFaults(majority));
        faults.addAll(nodes.clocks().createFleetWideFaults());
        if (getServerCount() > 1) {
            faults.addAll(nodes.createServerFaults(1));
            faults.addAll(nodes.clocks().createServerFaults(1));
            faults.add(Fault.onServers("minority cut, 1 restarted", majority, this::restartInMinimalMajority));
        }
        return faults;
    }

    @Override
    public void close() {
        nodes.close();
    }

    /** Locks are granted by a minimal majority, one of whose nodes then loses its data. */
    private Runnable restartInMinimalMajority(FaultContext context) throws InterruptedException {
        List<FaultProxy> links = context.serverIndexes().stream()
                .skip(1)
                .flatMap(server -> nodes.network().getLinksTo(server).stream())
                .toList();
        links.forEach(FaultProxy::cut);
        Thread.sleep(lease.toMillis() / 2 + context.random().nextLong(lease.toMillis() / 2));
        nodes.servers().get(context.serverIndexes().getFirst()).restartEmpty();
        links.forEach(FaultProxy::heal);
        return Fault.NO_RECOVERY;
    }
}
