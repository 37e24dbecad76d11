package dev.redlock.spring.autoconfigure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.LockClient;
import dev.redlock.Redlock;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class PropertyValidationTest {
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(
                    AutoConfigurations.of(RedlockAutoConfiguration.class, DistributedLockAutoConfiguration.class));
    private final ApplicationContextRunner inMemory = runner.withPropertyValues("redlock.store=memory");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "redlock.lease-time",
                "redlock.wait.time",
                "redlock.ssl.enable",
                "redlock.redis.nodes[0]",
                "redlock.jdbc.create-tabel",
                "REDLOCK_LEASE"
            })
    void unknownPropertyFailsStartup(String name) {
        assertFailureMentions(inMemory.withUserConfiguration(StoreModule.class).withPropertyValues(name + "=1"), name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"REDLOCK_LEASE_TIME", "REDLOCK_NODE", "REDLOCK_SKIP_RECOVERYWAIT", "REDLOCK_JDBC_TABLE"})
    void unknownEnvironmentVariableFailsStartup(String name) {
        assertFailureMentions(
                addEnvironment(inMemory.withUserConfiguration(StoreModule.class), Map.of(name, "1")), name);
    }

    @Test
    void everySpellingThatBootBindsIsAccepted() {
        Map<String, Object> variables = Map.of(
                "REDLOCK_WAIT_TIME", "2s",
                "REDLOCK_KEYPREFIX", "shop:",
                "REDLOCK_NODES_0", "a",
                "REDLOCK_REPLICA_ACKS", "",
                "REDLOCK_JDBC_CREATE_TABLE", "true",
                "redlock.ssl.enabled", "false");
        addEnvironment(inMemory, variables)
                .withUserConfiguration(StoreModule.class)
                .withPropertyValues(
                        "redlock.sentinelMaster=m",
                        "redlock.skip_recovery_wait=true",
                        "redlock.nodes[0]=${OVERRIDDEN}",
                        "redlock.nodes[1]=b",
                        "redlock.jdbc.properties.any.name=1",
                        "redlocker.name=1")
                .run(context -> assertThat(context.getBean(RedlockProperties.class))
                        .returns(Duration.ofSeconds(2), RedlockProperties::getWaitTime)
                        .returns("shop:", RedlockProperties::getKeyPrefix));
    }

    @Test
    void kubernetesServiceLinksAndReferencedVariablesAreAccepted() {
        Map<String, Object> variables = Map.of(
                "REDLOCK_SERVICE_HOST", "10.0.0.1",
                "REDLOCK_REDIS_SERVICE_PORT_REDIS", "6379",
                "REDLOCK_REDIS_PORT", "tcp://10.0.0.1:6379",
                "REDLOCK_REDIS_PORT_6379_TCP_ADDR", "10.0.0.1",
                "REDLOCK_TENANT", "acme");
        addEnvironment(inMemory, variables)
                .withPropertyValues("redlock.key-prefix=${REDLOCK_TENANT:none}:")
                .run(context -> assertThat(
                                context.getBean(RedlockProperties.class).getKeyPrefix())
                        .isEqualTo("acme:"));
    }

    @Test
    void settingsOfAnUnusedStoreAreAccepted() {
        inMemory.withPropertyValues("redlock.etcd.endpoints=${ETCD}", "redlock.nodes=${NODES}", "redlock.password=${P}")
                .run(context -> assertThat(context).hasNotFailed());
    }

    @ParameterizedTest
    @ValueSource(strings = {"key-prefix", "username", "password", "nodes", "nodes[0]", "sentinel-master", "ssl.bundle"})
    void unresolvedPlaceholderFailsStartup(String name) {
        assertFailureMentions(
                runner.withPropertyValues("redlock." + name + "=${UNSET_VARIABLE}"), "redlock." + name, "placeholder");
    }

    @Test
    void unresolvedPlaceholderInPropertyOfSelectedStoreFailsStartup() {
        assertFailureMentions(
                runner.withUserConfiguration(StoreModule.class)
                        .withBean(LockClient.class, Redlock::inMemory)
                        .withPropertyValues("redlock.store=jdbc", "redlock.jdbc.properties.a=${UNSET_VARIABLE}"),
                "redlock.jdbc.properties.a",
                "${UNSET_VARIABLE}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "lock: ",
                " lock:",
                "lock:\r",
                "lock:\u00a0",
                "\u200block:",
                "shop :lock:",
                "lock: # comment",
                "\"lock:\"",
                "'lock:'",
                "\"shop\":lock:",
                "\u201clock:\u201d"
            })
    void whitespaceOrQuotesInKeyPrefixFailStartup(String prefix) {
        assertFailureMentions(
                addEnvironment(inMemory, Map.of("REDLOCK_KEY_PREFIX", prefix)), "redlock.key-prefix", "Remove");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{shop}:lock:", "order service:", "o'neil/", "\u5e97:"})
    void deliberateKeyPrefixIsKept(String prefix) {
        addEnvironment(inMemory, Map.of("REDLOCK_KEY_PREFIX", prefix))
                .run(context -> assertThat(
                                context.getBean(RedlockProperties.class).getKeyPrefix())
                        .isEqualTo(prefix));
    }

    @Test
    void keyPrefixInTheWrongEncodingFailsStartup() {
        String prefix = new String("m\u00fcller:".getBytes(UTF_8), ISO_8859_1);
        assertFailureMentions(inMemory.withPropertyValues("redlock.key-prefix=" + prefix), "ISO-8859-1");
    }

    private static void assertFailureMentions(ApplicationContextRunner runner, String... expectedParts) {
        runner.run(context -> {
            assertThat(context).hasFailed();
            assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                    .hasMessageContainingAll(expectedParts);
        });
    }

    private static ApplicationContextRunner addEnvironment(
            ApplicationContextRunner runner, Map<String, Object> variables) {
        return runner.withInitializer(context -> context.getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)));
    }

    @ConfigurationProperties("redlock.jdbc")
    record StoreProperties(boolean createTable, Map<String, String> properties) {}

    /** Registers its properties as a store's auto-configuration does. */
    @EnableConfigurationProperties(StoreProperties.class)
    static class StoreModule {}
}
