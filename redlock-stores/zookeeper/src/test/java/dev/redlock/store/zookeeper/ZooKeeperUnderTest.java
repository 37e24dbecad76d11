package dev.redlock.store.zookeeper;

import dev.redlock.LockClient;
import dev.redlock.contract.PartitionableClient;
import dev.redlock.contract.StoreUnderTest;
import dev.redlock.spi.Capability;
import dev.redlock.testbed.ReservedPort;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;

final class ZooKeeperUnderTest implements StoreUnderTest {
    private static final int TICK_MILLIS = 300;

    final CuratorFramework curator;
    private final ReservedPort port = ReservedPort.reserve();
    private final TestingServer server;

    ZooKeeperUnderTest() {
        this(Map.of());
    }

    ZooKeeperUnderTest(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.putAll(Map.of(
                "clientPortAddress",
                ReservedPort.HOST,
                "admin.enableServer",
                "false",
                "forceSync",
                "no",
                "maxSessionTimeout",
                "60000"));
        try {
            server = new TestingServer(
                    new InstanceSpec(null, port.getNumber(), 1, 1, true, 1, TICK_MILLIS, 0, all, ReservedPort.HOST),
                    true);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        curator = CuratorFrameworkFactory.newClient(getAddress(), new RetryOneTime(100));
        curator.start();
    }

    String getAddress() {
        return port.getAddress();
    }

    /** ZooKeeper's client pauses for up to a second before it reconnects, which a holder has to survive. */
    @Override
    public Duration lease() {
        return StoreUnderTest.chooseLease(Duration.ofSeconds(5));
    }

    @Override
    public Duration getRenewalInterval() {
        return lease().dividedBy(11);
    }

    @Override
    public Set<Capability> getCapabilities() {
        return Set.of(Capability.FAIR, Capability.SHARED, Capability.SEVERAL_KEYS);
    }

    @Override
    public int getBulkCycleCount() {
        return 1000;
    }

    @Override
    public LockClient connect() {
        return connect(getAddress());
    }

    private LockClient connect(String servers) {
        return ZooKeeperLocks.builder().connectString(servers).lease(lease()).build();
    }

    /** With only one address, the client would pause for another second. */
    @Override
    public PartitionableClient connectPartitionable() {
        return PartitionableClient.createProxied(List.of(port.getNumber(), port.getNumber()), this::connect);
    }

    @Override
    public long countRecords() {
        try {
            return curator.getZookeeperClient().getZooKeeper().getAllChildrenNumber("/redlock/v1")
                    - curator.getChildren().forPath("/redlock/v1").stream()
                            .filter(child -> child.matches("\\p{XDigit}{2}|tokens"))
                            .count();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    void restart() throws Exception {
        server.restart();
    }

    @Override
    public void close() {
        curator.close();
        try (port) {
            server.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
