package dev.redlock.spring.actuate;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.Redlock;
import dev.redlock.spring.autoconfigure.RedlockAutoConfiguration;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.test.util.ReflectionTestUtils;

class ActuatorTest {
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withPropertyValues("redlock.skip-recovery-wait=true")
            .withConfiguration(AutoConfigurations.of(
                    RedlockAutoConfiguration.class,
                    RedlockBoot3HealthAutoConfiguration.class,
                    RedlockBoot4HealthAutoConfiguration.class,
                    RedlockEndpointAutoConfiguration.class))
            .withPropertyValues("management.endpoints.web.exposure.include=redlock");
    private final ApplicationContextRunner inMemory = runner.withPropertyValues("redlock.store=memory");

    @Test
    void healthFollowsTheMajorityAndShowsNoPassword() {
        try (RedisServers servers = RedisServers.start(
                3, "--requirepass", "s3cret", "--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru")) {
            String nodes = "redis://:s3cret@" + String.join(",redis://:s3cret@", servers.getAddresses());
            runner.withPropertyValues("redlock.nodes=" + nodes, "redlock.lease=1s")
                    .run(context -> {
                        awaitHealth(context, "UP", "voters=3 of 3", "spareNodes=1", "allkeys-lru");

                        servers.get(0).kill();
                        awaitHealth(
                                context, "UP", "spareNodes=0", servers.get(0).getAddress(), "is down");

                        servers.get(1).freeze();
                        awaitHealth(context, "DOWN", "voters=1 of 3");

                        RedlockEndpoint endpoint = context.getBean(RedlockEndpoint.class);
                        assertThat(getClientDetails(endpoint.readStatus("a"))).containsKey("error");
                        assertThat(getHealth(context) + endpoint.readStatus(null) + endpoint.readStatus("a"))
                                .doesNotContain("s3cret");
                    });
        }
    }

    @Test
    void oneClientThatIsDownMakesHealthDown() {
        try (RedisServer server = RedisServer.start()) {
            server.kill();
            runner.withBean("local", LockClient.class, Redlock::inMemory)
                    .withBean(
                            "remote",
                            LockClient.class,
                            () -> Redlock.builder()
                                    .skipRecoveryWait(true)
                                    .nodes(server.getAddress())
                                    .build())
                    .run(context -> assertThat(getHealth(context))
                            .startsWith("DOWN")
                            .contains("local={store=memory, available=true", "remote={store=redis, available=false"));
        }
    }

    @Test
    void ignoresAMockedClient() {
        LockClient mock = (LockClient) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {LockClient.class},
                (proxy, method, arguments) -> method.getName().equals("hashCode") ? 0 : null);
        runner.withBean(LockClient.class, () -> mock)
                .run(context -> assertThat(getHealth(context)).startsWith("UP"));
    }

    @Test
    void endpointNamesAHolderInAnotherClient() {
        String key = "order/7 <b>{x}*";
        try (RedisServer server = RedisServer.start();
                LockClient other = Redlock.builder()
                        .skipRecoveryWait(true)
                        .nodes(server.getAddress())
                        .build();
                Lease lease = other.lock(key).acquire(TIMEOUT)) {
            runner.withPropertyValues("redlock.nodes=" + server.getAddress()).run(context -> {
                RedlockEndpoint endpoint = context.getBean(RedlockEndpoint.class);

                assertThat(getClientDetails(endpoint.readStatus(key)).get("holders"))
                        .asInstanceOf(LIST)
                        .singleElement(MAP)
                        .containsEntry("fencingToken", lease.fencingToken())
                        .containsKey("since")
                        .hasEntrySatisfying(
                                "process",
                                process -> assertThat((String) process)
                                        .startsWith(ProcessHandle.current().pid() + "@"));
                assertThat(getClientDetails(endpoint.readStatus("free")).get("holders"))
                        .asInstanceOf(LIST)
                        .isEmpty();
                assertThatThrownBy(() -> endpoint.readStatus("k".repeat(2000)))
                        .isInstanceOf(InvalidEndpointRequestException.class);
            });
        }
    }

    @Test
    void endpointOutputIsBounded() {
        inMemory.run(context -> {
            LockClient locks = context.getBean(LockClient.class);
            RedlockEndpoint endpoint = context.getBean(RedlockEndpoint.class);

            locks.lock(IntStream.range(0, 50).mapToObj(i -> "part" + i).toList())
                    .acquire(TIMEOUT);
            assertThat(getClientDetails(endpoint.readStatus(null)).get("locks"))
                    .asInstanceOf(LIST)
                    .singleElement(MAP)
                    .containsEntry("keyCount", 50)
                    .extractingByKey("keys", LIST)
                    .hasSize(10);

            IntStream.range(0, 150).forEach(i -> locks.lock("key" + i).acquire(TIMEOUT));
            assertThat(getClientDetails(endpoint.readStatus(null)))
                    .containsEntry("leases", 151L)
                    .containsEntry("truncated", true)
                    .extractingByKey("locks", LIST)
                    .hasSize(100);
        });
    }

    @Test
    void bothCanBeTurnedOff() {
        inMemory.withPropertyValues(
                        "management.health.redlock.enabled=false", "management.endpoints.web.exposure.include=health")
                .run(context -> assertThat(context)
                        .doesNotHaveBean("redlockHealthIndicator")
                        .doesNotHaveBean(RedlockEndpoint.class));
    }

    @Test
    void hidesPasswordsFromOtherEndpoints() {
        inMemory.run(context -> {
            SanitizingFunction sanitizer = context.getBean(SanitizingFunction.class);
            for (String key : new String[] {
                "redlock.password", "redlock.nodes", "redlock.nodes[2]", "REDLOCK_NODES_0", "REDLOCK_ETCD_PASSWORD"
            }) {
                assertThat(sanitizer
                                .apply(new SanitizableData(null, key, "s3cret"))
                                .getValue())
                        .as(key)
                        .isNotEqualTo("s3cret");
            }
            for (String value : new String[] {
                "rediss://u:s3cret@a", "app.jar --redlock.password=s3cret", "{\"redlock\": {\"password\": \"s3cret\"}}"
            }) {
                assertThat(sanitizer
                                .apply(new SanitizableData(null, "other", value))
                                .getValue())
                        .isNotEqualTo(value);
            }
            assertThat(sanitizer
                            .apply(new SanitizableData(null, "redlock.lease", "5s"))
                            .getValue())
                    .isEqualTo("5s");
        });
    }

    private static void awaitHealth(ApplicationContext context, String status, String... details) {
        waitUntil(() -> assertThat(getHealth(context)).startsWith(status).contains(details));
    }

    /** By reflection, because the types differ between Boot 3 and 4. */
    private static String getHealth(ApplicationContext context) {
        Object health = ReflectionTestUtils.invokeMethod(context.getBean("redlockHealthIndicator"), "health");
        return health.toString();
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> getClientDetails(Map<String, Object> response) {
        return ((Map<String, Map<String, Object>>) response.get("clients")).get("lockClient");
    }
}
