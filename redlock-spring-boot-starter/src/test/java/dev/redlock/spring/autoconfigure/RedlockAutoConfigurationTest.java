package dev.redlock.spring.autoconfigure;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockInspector.Node;
import dev.redlock.Redlock;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

class RedlockAutoConfigurationTest {
    private static final String PASSWORD = "p@ss w/o#rd";
    private static final RedisServers SERVERS = RedisServers.start(3, "--requirepass", PASSWORD);
    private static final List<String> NODES = SERVERS.getAddresses();

    private final ApplicationContextRunner withoutPassword = new ApplicationContextRunner()
            .withPropertyValues("redlock.skip-recovery-wait=true")
            .withConfiguration(AutoConfigurations.of(RedlockAutoConfiguration.class));
    private final ApplicationContextRunner runner = withoutPassword.withPropertyValues("redlock.password=" + PASSWORD);

    @AfterAll
    static void stopServers() {
        SERVERS.close();
    }

    static Stream<Map<String, Object>> listEnvironments() {
        return Stream.of(
                Map.of("REDLOCK_NODES", String.join(",", NODES)),
                Map.of("REDLOCK_NODES", " REDIS://" + String.join(" , ", NODES) + ", "),
                Map.of(
                        "REDLOCK_NODES_0",
                        NODES.get(0),
                        "REDLOCK_NODES_1",
                        NODES.get(1),
                        "REDLOCK_NODES_2",
                        NODES.get(2)),
                Map.of(
                        "REDLOCK_NODES",
                        String.join(",", NODES),
                        "REDLOCK_STORE",
                        "Redis ",
                        "REDLOCK_USERNAME",
                        "",
                        "REDLOCK_SSL_BUNDLE",
                        ""));
    }

    @ParameterizedTest
    @MethodSource("listEnvironments")
    void takesNodesFromTheEnvironment(Map<String, Object> variables) {
        runner.withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
                .run(RedlockAutoConfigurationTest::assertLocksOnAllNodes);
    }

    @Test
    void appliesLeaseAndPrefix() {
        runner.withPropertyValues(
                        "redlock.nodes=" + String.join(",", NODES), "redlock.lease=2s", "redlock.key-prefix=shop/")
                .run(context -> {
                    try (Lease lease =
                            context.getBean(LockClient.class).lock("a").acquire(TIMEOUT)) {
                        assertThat(lease.remaining()).isLessThanOrEqualTo(Duration.ofSeconds(2));
                        assertThat(SERVERS.getAll())
                                .filteredOn(server -> server.call(redis -> redis.exists("shop/a")))
                                .hasSizeGreaterThanOrEqualTo(2);
                    }
                });
    }

    @Test
    void logsInAsTheConfiguredUser() {
        SERVERS.forEach(server -> server.call(redis -> redis.aclSetUser("shop", "on", ">other", "~*", "&*", "+@all")));
        withoutPassword
                .withPropertyValues(
                        "redlock.nodes=" + String.join(",", NODES), "redlock.username=shop", "redlock.password=other")
                .run(RedlockAutoConfigurationTest::assertLocksOnAllNodes);
    }

    @Test
    void connectionDetailsReplaceTheProperties() {
        RedlockConnectionDetails details = new RedlockConnectionDetails() {
            @Override
            public List<String> getNodes() {
                return NODES;
            }

            @Override
            public String getPassword() {
                return PASSWORD;
            }
        };
        withoutPassword
                .withPropertyValues("redlock.nodes=" + NODES.get(0), "redlock.password=wrong")
                .withBean(RedlockConnectionDetails.class, () -> details)
                .run(RedlockAutoConfigurationTest::assertLocksOnAllNodes);
    }

    @Test
    void startsWhileItsNodeIsDown() {
        try (RedisServer server = RedisServer.start()) {
            server.kill();
            withoutPassword
                    .withPropertyValues("redlock.nodes=" + server.getAddress())
                    .run(context -> assertThat(context.getBean(LockClient.class)
                                    .inspector()
                                    .store()
                                    .available())
                            .isFalse());
        }
    }

    @Test
    void keepsLocksInMemoryWhenAsked() {
        withoutPassword.withPropertyValues("redlock.store=MEMORY").run(context -> {
            LockClient locks = context.getBean(LockClient.class);
            assertThat(locks.inspector().store().name()).isEqualTo("memory");
            assertThat(locks.lock("a").tryAcquire()).isPresent();
            assertThat(locks.lock("a").tryAcquire()).isEmpty();
        });
    }

    @Test
    void backsOffForTheApplicationsClient() {
        withoutPassword
                .withBean("own", LockClient.class, Redlock::inMemory)
                .run(context ->
                        assertThat(context).getBeanNames(LockClient.class).containsExactly("own"));
    }

    @Test
    void hintsCoverEveryScript() throws Exception {
        RuntimeHints hints = new RuntimeHints();
        new RedlockRuntimeHints().registerHints(hints, null);

        assertThat(new PathMatchingResourcePatternResolver().getResources("classpath*:dev/redlock/**/*.lua"))
                .isNotEmpty()
                .allSatisfy(script -> {
                    String url = script.getURL().toString();
                    assertThat(RuntimeHintsPredicates.resource()
                                    .forResource(url.substring(url.lastIndexOf("dev/redlock/"))))
                            .accepts(hints);
                });
    }

    private static void assertLocksOnAllNodes(ApplicationContext context) {
        LockClient locks = context.getBean(LockClient.class);
        assertThat(locks.inspector().store().nodes())
                .extracting(Node::address)
                .zipSatisfy(NODES, (actual, expected) -> assertThat(actual).contains(expected));
        try (Lease lease = locks.lock("a").acquire(TIMEOUT)) {
            assertThat(lease.fencingToken()).isPositive();
        }
    }
}
