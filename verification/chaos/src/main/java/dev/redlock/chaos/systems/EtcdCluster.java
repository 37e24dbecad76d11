package dev.redlock.chaos.systems;

import dev.redlock.LockClient;
import dev.redlock.store.etcd.EtcdLocks;
import dev.redlock.testbed.EtcdServer;
import java.time.Duration;
import java.util.List;

/** The etcd store on three members. */
final class EtcdCluster implements SystemUnderTest {

    @Override
    public Deployment deploy(int clientCount, Duration lease) {
        // Before 3.4.31 and 3.5.13, which Debian may ship, a leader that resumes after a pause revokes live leases.
        return new ConsensusDeployment(EtcdServer.startCluster(3), false, clientCount, lease);
    }

    @Override
    public LockClient connect(List<String> members, Duration lease) {
        return EtcdLocks.builder().endpoints(members).lease(lease).build();
    }
}
