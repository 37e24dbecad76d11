package dev.redlock.store.zookeeper;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The limits that follow from the default {@code jute.maxbuffer}, with default client settings. */
@Tag("once")
class ZooKeeperLimitsTest {
    private final ZooKeeperUnderTest zooKeeper = new ZooKeeperUnderTest();

    @AfterEach
    void stopServer() {
        zooKeeper.close();
    }

    @Test
    void aSessionIsLimitedSoThatTheServerCanRestartAfterItEnds() throws Exception {
        List<Lease> leases = new ArrayList<>();
        CuratorFramework curator =
                CuratorFrameworkFactory.newClient(zooKeeper.getAddress(), 10_000, 10_000, new RetryOneTime(10));
        curator.start();
        // Both clients use the one session.
        try (curator;
                LockClient first = ZooKeeperLocks.builder().client(curator).build();
                LockClient second = ZooKeeperLocks.builder().client(curator).build()) {
            assertThatThrownBy(() -> {
                        for (int index = 0; index < 20; index++) {
                            LockClient client = index % 2 == 0 ? first : second;
                            leases.add(client.lock(createKeys("lock" + index, 1000))
                                    .tryAcquire()
                                    .orElseThrow());
                        }
                    })
                    .isInstanceOf(LockUnavailableException.class)
                    .hasMessageContainingAll("1572862 bytes", "jute.maxbuffer");
            assertThat(leases).hasSize(13).allMatch(Lease::isValid);
            leases.removeLast().close();
            assertThat(first.lock(createKeys("again", 1000)).tryAcquire()).isPresent();
            assertThat(zooKeeper.countRecords()).isEqualTo(13_000);

            // As after a crash, the server ends the session with all its nodes in one transaction.
            curator.close();
        }
        awaitCondition().until(() -> zooKeeper.countRecords() == 0);
        zooKeeper.restart();
        try (LockClient client = zooKeeper.connect()) {
            assertThat(client.lock("key").acquire(TIMEOUT).isValid()).isTrue();
        }
    }

    @Test
    void aLockOnAThousandKeysWorksWhenAnyThirtyTwoBucketsExceedOneResponse() throws Exception {
        for (int bucket = 0; bucket < 256; bucket++) {
            String bucketPath = "/redlock/v1/%02x".formatted(bucket);
            zooKeeper.curator.create().creatingParentsIfNeeded().forPath(bucketPath);
            // 35 KB of names per bucket is what 80,000 entries need.
            createNodes(IntStream.range(0, 7).mapToObj(index -> bucketPath + "/%05000d".formatted(index)), new byte[0]);
        }
        try (LockClient client = zooKeeper.connect()) {
            assertThat(client.lock(createKeys("key", 1000)).tryAcquire()).isPresent();
        }
    }

    @Test
    void aFullBucketRefusesMoreEntriesAndKeepsTheConnection() throws Exception {
        try (LockClient client = zooKeeper.connect()) {
            Lease reader = client.lock("key").shared().acquire(TIMEOUT);
            String bucket = zooKeeper.curator.getChildren().forPath("/redlock/v1").stream()
                    .filter(name -> name.length() == 2)
                    .findFirst()
                    .orElseThrow();
            fillBucket(bucket, 0, 6141);
            try (LockClient other = zooKeeper.connect()) {
                other.lock("key").shared().tryAcquire().orElseThrow().close();
                fillBucket(bucket, 6141, 6142);
                assertThatThrownBy(other.lock("key").shared()::tryAcquire)
                        .isInstanceOf(LockUnavailableException.class)
                        .hasMessageContainingAll("6143", "jute.maxbuffer");
            }
            assertThat(zooKeeper.countRecords()).isEqualTo(6143);
            reader.ensureValid();
        }
    }

    @Test
    void aWriteThatWouldExceedThePacketLimitIsRefused() {
        try (LockClient client = ZooKeeperLocks.builder()
                .connectString(zooKeeper.getAddress() + "/" + "p".repeat(1000))
                .build()) {
            Lease lease = client.lock(createKeys("below", 600)).tryAcquire().orElseThrow();
            assertThatThrownBy(client.lock(createKeys("above", 1000))::tryAcquire)
                    .isInstanceOf(LockUnavailableException.class)
                    .hasMessageContainingAll("1000 keys", "jute.maxbuffer");
            lease.ensureValid();
        }
    }

    @Test
    void moreEntriesOnOneKeyThanOneMultiReadAllowsAreRead() throws Exception {
        try (LockClient client = zooKeeper.connect()) {
            client.lock("key").shared().acquire(TIMEOUT);
            String bucketPath = "/redlock/v1/"
                    + zooKeeper.curator.getChildren().forPath("/redlock/v1").stream()
                            .filter(name -> name.length() == 2)
                            .findFirst()
                            .orElseThrow();
            String entryPath = bucketPath + "/"
                    + zooKeeper.curator.getChildren().forPath(bucketPath).getFirst();
            createNodes(
                    IntStream.range(0, 1000).mapToObj(index -> entryPath + index + ".0"),
                    zooKeeper.curator.getData().forPath(entryPath));
            assertThat(client.inspector().holders("key")).hasSize(1001);
        }
    }

    @Test
    void watchesThatExceedOnePacketSurviveAReconnection() throws Exception {
        fillBucket("00", 0, 1);
        List<String> paths = IntStream.range(0, 1100)
                .mapToObj(index -> "/redlock/v1/00/%01000d".formatted(index))
                .toList();
        createNodes(paths.stream(), new byte[0]);
        NodeWatches watches = new NodeWatches();
        ZooKeeper handle = zooKeeper.curator.getZookeeperClient().getZooKeeper();
        Set<String> notifiedPaths = ConcurrentHashMap.newKeySet();
        paths.forEach(path -> watches.watchNode(handle, path, () -> notifiedPaths.add(path)));
        // Responses are in order, so the watches are set when this one arrives.
        handle.exists("/", false);

        zooKeeper.restart();
        awaitCondition().ignoreExceptions().until(() -> handle.exists("/", false) != null);
        handle.delete(paths.getFirst(), -1);
        handle.delete(paths.getLast(), -1);

        awaitCondition().until(() -> notifiedPaths.equals(Set.of(paths.getFirst(), paths.getLast())));
    }

    private static List<String> createKeys(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(index -> prefix + ":" + index).toList();
    }

    /** Adds nodes with names as long as an entry's, for keys that no test locks. */
    private void fillBucket(String bucket, int fromIndex, int toIndex) throws Exception {
        String bucketPath = "/redlock/v1/" + bucket;
        zooKeeper.curator.create().orSetData().creatingParentsIfNeeded().forPath(bucketPath);
        createNodes(
                IntStream.range(fromIndex, toIndex)
                        .mapToObj(index -> "%s/%s%062d-%040d".formatted(bucketPath, bucket, index, 0)),
                new byte[0]);
    }

    private void createNodes(Stream<String> paths, byte[] data) throws Exception {
        List<List<Op>> requests = paths.map(
                        path -> Op.create(path, data, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT))
                .gather(Gatherers.windowFixed(500))
                .toList();
        for (List<Op> request : requests) {
            zooKeeper.curator.getZookeeperClient().getZooKeeper().multi(request);
        }
    }
}
