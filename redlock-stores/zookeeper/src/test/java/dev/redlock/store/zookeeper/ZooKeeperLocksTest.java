package dev.redlock.store.zookeeper;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.autoconfigure.DistributedLockAutoConfiguration;
import dev.redlock.spring.autoconfigure.RedlockAutoConfiguration;
import dev.redlock.store.common.SessionQueue.EntryId;
import dev.redlock.testbed.ReservedPort;
import dev.redlock.testbed.SelfSignedCertificate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.KeeperException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** The settings, through Spring, and what is particular to ZooKeeper. */
@Execution(ExecutionMode.CONCURRENT)
class ZooKeeperLocksTest {
    private static final ZooKeeperUnderTest ZOOKEEPER = new ZooKeeperUnderTest();

    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    RedlockAutoConfiguration.class,
                    DistributedLockAutoConfiguration.class,
                    ZooKeeperLocksAutoConfiguration.class))
            .withPropertyValues("redlock.store=ZooKeeper", "redlock.lease=4s");

    @AfterAll
    static void stopServer() {
        ZOOKEEPER.close();
    }

    private static ZooKeeperLocks createBuilder(String path) {
        return ZooKeeperLocks.builder()
                .connectString(ZOOKEEPER.getAddress() + path)
                .lease(ZOOKEEPER.lease());
    }

    private ApplicationContextRunner createApplication(String path) {
        return application.withPropertyValues("redlock.zookeeper.connect-string=" + ZOOKEEPER.getAddress() + path);
    }

    @Test
    void thePropertiesSetThePathThePrefixAndTheLease() {
        createApplication("/shop/eu/")
                .withPropertyValues("redlock.key-prefix=app:")
                .run(context -> {
                    try (Lease lease = context.getBean(LockClient.class)
                                    .lock("key")
                                    .acquire(Duration.ZERO);
                            LockClient same =
                                    createBuilder("/shop/eu").keyPrefix("app:").build();
                            LockClient otherPrefix = createBuilder("/shop/eu").build()) {
                        assertThat(lease.remaining()).isLessThan(Duration.ofSeconds(4));
                        assertThat(same.lock("key").tryAcquire()).isEmpty();
                        assertThat(otherPrefix.lock("key").tryAcquire()).isPresent();
                        assertThat(ZOOKEEPER.curator.checkExists().forPath("/shop/eu/redlock/v1/tokens"))
                                .isNotNull();
                    }
                });
    }

    @Test
    void theApplicationsCuratorIsUsedAndLeftOpen() {
        try (CuratorFramework curator = CuratorFrameworkFactory.builder()
                        .connectString(ZOOKEEPER.getAddress())
                        .namespace("own")
                        .sessionTimeoutMs(5000)
                        .retryPolicy(new RetryOneTime(10))
                        .build();
                LockClient other = createBuilder("/own").build()) {
            curator.start();
            application.withBean(CuratorFramework.class, () -> curator).run(context -> {
                LockClient client = context.getBean(LockClient.class);
                client.lock("key").acquire(Duration.ZERO);
                assertThat(other.lock("key").tryAcquire()).isEmpty();
                client.close();
                assertThat(other.lock("key").tryAcquire()).isPresent();
                assertThat(curator.checkExists().forPath("/redlock")).isNotNull();
            });
        }
    }

    @Test
    void nodesThatWereNeverReleasedDoNotStayInTheApplicationsSession() throws Exception {
        CuratorFramework curator = ZOOKEEPER.curator.usingNamespace("unreleased");
        String keyHash = "0".repeat(64);
        try (ZooKeeperSessionQueue queue = new ZooKeeperSessionQueue(curator, false, ZOOKEEPER.lease())) {
            assertThat(queue.addEntries(List.of(new EntryId(keyHash, "name")), "text", List.of(keyHash))
                            .entries())
                    .hasSize(1);
        }
        awaitCondition()
                .until(() -> curator.getChildren().forPath("/redlock/v1/00").isEmpty());
    }

    @Test
    void aWriteThatRacesWithTheCloseDoesNotStayInTheApplicationsSession() throws Exception {
        CuratorFramework curator = ZOOKEEPER.curator.usingNamespace("race");
        curator.create().forPath("/parent");
        EphemeralNodes nodes = new EphemeralNodes(curator);
        List<String> paths = List.of("/parent/node");
        nodes.allocatePaths(paths, 0);
        nodes.close();
        nodes.createNodes(paths, new byte[0]);
        awaitCondition().until(() -> curator.getChildren().forPath("/parent").isEmpty());
    }

    @Test
    void aLoginKeepsOthersAwayFromTheNodes() {
        createApplication("/private")
                .withPropertyValues("redlock.username=shop", "redlock.password=secret")
                .run(context -> {
                    context.getBean(LockClient.class).lock("key").acquire(TIMEOUT);
                    assertThatThrownBy(() -> ZOOKEEPER.curator.getChildren().forPath("/private/redlock/v1"))
                            .isInstanceOf(KeeperException.NoAuthException.class);
                    try (LockClient authorized = createBuilder("/private")
                            .credentials("shop", "secret")
                            .build()) {
                        assertThat(authorized.lock("key").tryAcquire()).isEmpty();
                    }
                    assertThatThrownBy(createBuilder("/private").credentials("shop", "guess")::build)
                            .isInstanceOf(IllegalArgumentException.class)
                            .hasMessageContainingAll("NOAUTH", "redlock.password")
                            .hasMessageNotContaining("guess");
                });
    }

    @Test
    void mutualTlsWorks() throws Exception {
        try (SelfSignedCertificate certificate = new SelfSignedCertificate("dns:localhost,ip:127.0.0.1");
                ReservedPort tlsPort = ReservedPort.reserve();
                ZooKeeperUnderTest secure = new ZooKeeperUnderTest(Map.of(
                        "secureClientPort",
                        "" + tlsPort.getNumber(),
                        "secureClientPortAddress",
                        ReservedPort.HOST,
                        "serverCnxnFactory",
                        "org.apache.zookeeper.server.NettyServerCnxnFactory",
                        "ssl.keyStore.location",
                        certificate.getPemFile().toString(),
                        "ssl.trustStore.location",
                        certificate.getPemFile().toString()))) {
            String settings = "redlock.zookeeper.properties.zookeeper.";
            // An environment variable arrives in lower case, like the name of the key store here.
            application
                    .withPropertyValues(
                            "redlock.zookeeper.connect-string=" + tlsPort.getAddress(),
                            "redlock.ssl.enabled=true",
                            settings + "ssl.keystore.location=" + certificate.getPemFile(),
                            settings + "ssl.trustStore.location=" + certificate.getPemFile())
                    .run(context -> {
                        context.getBean(LockClient.class).lock("key").acquire(Duration.ofSeconds(20));
                        assertThat(secure.countRecords()).isOne();
                    });
        }
    }

    @Test
    void aHolderWhoseNodeIsDeletedByAnOperatorLosesItsLease() throws Exception {
        try (LockClient client = createBuilder("/deleted").build()) {
            Lease lease = client.lock("key").acquire(TIMEOUT);
            for (String bucket : ZOOKEEPER.curator.getChildren().forPath("/deleted/redlock/v1")) {
                ZOOKEEPER.curator.delete().deletingChildrenIfNeeded().forPath("/deleted/redlock/v1/" + bucket);
            }
            awaitCondition().until(() -> !lease.isValid());
        }
    }

    @Test
    void holdAtLeastIsRefusedAtStartUp() {
        createApplication("")
                .withBean(Job.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining("zookeeper store cannot honour 'hold at least'"));
    }

    @Test
    void wrongSettingsNameTheFix() {
        assertRefused(application, "redlock.zookeeper.connect-string");
        assertRefused(createApplication("").withPropertyValues("redlock.password=x"), "redlock.username");
        assertRefused(createApplication("").withPropertyValues("redlock.ssl.bundle=x"), "zookeeper.ssl.*");
        assertRefused(createApplication("").withPropertyValues("redlock.zookeeper.properties.secure=true"), "'secure'");
    }

    private static void assertRefused(ApplicationContextRunner application, String fix) {
        application.run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining(fix));
    }

    static class Job {
        @DistributedLock(holdAtLeast = "1m")
        public void run() {}
    }
}
