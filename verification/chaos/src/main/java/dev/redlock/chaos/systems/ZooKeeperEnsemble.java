package dev.redlock.chaos.systems;

import dev.redlock.LockClient;
import dev.redlock.chaos.history.LockVariant;
import dev.redlock.store.zookeeper.ZooKeeperLocks;
import dev.redlock.testbed.ZooKeeperServer;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The ZooKeeper store on three members. */
final class ZooKeeperEnsemble implements SystemUnderTest {

    @Override
    public Set<LockVariant> getVariants() {
        return EnumSet.complementOf(EnumSet.of(LockVariant.HOLD_AT_LEAST));
    }

    @Override
    public Deployment deploy(int clientCount, Duration lease) {
        return new ConsensusDeployment(
                ZooKeeperServer.startCluster(3, "-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
                true,
                clientCount,
                lease);
    }

    @Override
    public LockClient connect(List<String> members, Duration lease) {
        return ZooKeeperLocks.builder()
                .connectString(String.join(",", members))
                .lease(lease)
                .build();
    }
}
