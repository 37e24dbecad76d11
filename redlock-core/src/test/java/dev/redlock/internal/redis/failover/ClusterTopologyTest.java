package dev.redlock.internal.redis.failover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.internal.redis.connection.ConnectionSettings;
import dev.redlock.internal.redis.connection.NodeAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Replies to CLUSTER NODES that are hard to produce on loopback. */
class ClusterTopologyTest {
    private static final NodeAddress SEED = new NodeAddress("seed", 7000, 0, true, "app", "secret");

    /** The tag "a" is in slot 15495. */
    private final ClusterTopology topology =
            new ClusterTopology(List.of(SEED), "{a}", new ConnectionSettings(null, null, null));

    @Test
    void theReplicasThatAReplacedPrimaryKeptAreCountedWithIt() {
        TopologySnapshot snapshot = topology.parseSnapshot("""
                old 10.0.0.1:7000@17000 master,fail - 1 1 3 disconnected
                r1 10.0.0.2:7000@17000 slave,fail old 1 1 3 disconnected
                r2 10.0.0.3:7000@17000 slave,fail? old 1 1 3 disconnected
                new 10.0.0.4:7000@17000 myself,master - 0 1 9 connected 7 15000-16383
                r3 10.0.0.5:7000@17000 slave new 0 1 9 connected
                """, SEED);

        assertThat(snapshot.primary()).isEqualTo(new NodeAddress("10.0.0.4", 7000, 0, true, "app", "secret"));
        assertThat(snapshot.epoch()).isEqualTo(9);
        assertThat(snapshot.replicaCount()).isEqualTo(4);
    }

    @Test
    void theyAreCountedBeforeTheClusterHasNoticedThatItIsCutOff() {
        // After a forced failover, the only sign is a ping without an answer.
        TopologySnapshot snapshot = topology.parseSnapshot("""
                old 10.0.0.1:7000@17000 master - 1800000000000 1 3 connected
                r1 10.0.0.2:7000@17000 slave old 1800000000000 1 3 connected
                r2 10.0.0.3:7000@17000 slave old 1800000000000 1 3 connected
                new 10.0.0.4:7000@17000 myself,master - 0 1 9 connected 15000-16383
                r3 10.0.0.5:7000@17000 slave new 0 1 9 connected
                empty 10.0.0.6:7000@17000 master - 0 1 4 connected
                r4 10.0.0.7:7000@17000 slave empty 0 1 4 connected
                """, SEED);

        assertThat(snapshot.replicaCount()).isEqualTo(4);
    }

    @Test
    void otherShardsFailoversAndEmptyNewShardsDoNotRaiseTheCount() {
        TopologySnapshot snapshot = topology.parseSnapshot("""
                gone 10.0.0.1:7000@17000 master,fail - 1 1 3 disconnected
                empty 10.0.0.2:7000@17000 master - 1 1 0 connected [15495-<-own]
                r1 10.0.0.3:7000@17000 slave empty 1 1 0 connected
                own fd00::4:7001@17001,,tls-port=0 master - 0 1 9 connected 15495 [15495->-empty]
                r2 10.0.0.5:7000@17000,r2.example slave own 0 1 9 connected
                r3 :0@0 slave,fail,noaddr own 0 1 9 disconnected
                """, SEED);

        assertThat(snapshot.replicaCount()).isEqualTo(2);
        assertThat(snapshot.discoveryNodes())
                .map(NodeAddress::toString)
                .containsExactly("[fd00::4]:7001", "r2.example:7000");
    }
}
