package dev.redlock.chaos.systems;

import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.Replication;
import dev.redlock.testbed.Sentinel;
import dev.redlock.testbed.SentinelGroup;
import java.util.List;

/** A primary with two replicas, and three Sentinels. */
final class SentinelDeployment extends FailoverDeployment {
    private final SentinelGroup group = SentinelGroup.start();

    @Override
    public ClientSettings getClientSettings(int clientIndex) {
        return new ClientSettings(group.getAddresses());
    }

    @Override
    RedisServer getPrimary() {
        return group.getPrimary();
    }

    @Override
    List<RedisServer> getGroup() {
        return group.getServers().getAll();
    }

    @Override
    void awaitSettled() {
        group.awaitSettled();
    }

    @Override
    List<Fault> getTopologyFaults() {
        return List.of(
                // The old primary keeps serving until the Sentinels demote it.
                createFault("manual failover", (primary, replicas, random) -> {
                    group.failOver();
                    Replication.awaitPromotion(replicas);
                    return Fault.NO_RECOVERY;
                }),
                createFault("primary killed, Sentinel frozen", (primary, replicas, random) -> {
                    Sentinel sentinel = group.getSentinels().get(random.nextInt(3));
                    sentinel.getProcess().freeze();
                    Runnable recoveryAction = kill(primary, replicas);
                    return () -> {
                        recoveryAction.run();
                        sentinel.getProcess().thaw();
                    };
                }));
    }

    @Override
    public void close() {
        group.close();
    }
}
