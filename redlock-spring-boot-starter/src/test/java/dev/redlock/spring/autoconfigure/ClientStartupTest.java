package dev.redlock.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.redlock.LockClient;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import dev.redlock.testbed.ServerProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Import;

/** How the application's start-up waits for Redis. Only the nodes and credentials are set. */
class ClientStartupTest {
    private static final String PASSWORD = "s3cret";

    @Test
    @Tag("once")
    void recoveryWaitOverlapsBeanCreationAndEndsBeforeLifecycleBeansStart() {
        try (RedisServer server = RedisServer.start();
                ConfigurableApplicationContext context = new SpringApplicationBuilder(SlowApplication.class)
                        .web(WebApplicationType.NONE)
                        .run("--redlock.nodes=" + server.getAddress())) {
            assertThat(context.getBean(StartupProbe.class))
                    .as("[connected, available] during bean creation, and available when lifecycle beans start")
                    .extracting("connectedAtCreation", "availableAtCreation", "availableAtStart")
                    .containsExactly(true, false, true);
        }
    }

    static Stream<Arguments> listRejections() {
        return Stream.of(
                arguments(List.of("--requirepass", "other"), "WRONGPASS"),
                arguments(List.of("--user", "default", "on", ">" + PASSWORD, "~*", "&*", "+@all", "-info"), "INFO"),
                arguments(List.of("--requirepass", PASSWORD, "--rename-command", "INFO", "HIDDEN"), "INFO"));
    }

    @ParameterizedTest
    @MethodSource("listRejections")
    @ExtendWith(OutputCaptureExtension.class)
    void rejectionByMajorityFailsStartupAndNamesTheCause(
            List<String> serverArguments, String cause, CapturedOutput output) {
        try (ServerProcess server = new ServerProcess("redis")) {
            List<String> command =
                    new ArrayList<>(List.of("redis-server", "--bind", "127.0.0.1", "--port", "" + server.getPort()));
            command.addAll(serverArguments);
            server.start(command);
            server.awaitReady(() -> server.readLog().contains("Ready to accept"));

            assertThatThrownBy(() -> new SpringApplicationBuilder(RedlockAutoConfiguration.class)
                            .web(WebApplicationType.NONE)
                            .run(
                                    "--redlock.nodes=" + server.getAddress(),
                                    "--redlock.password=" + PASSWORD,
                                    "--spring.main.lazy-initialization=true")
                            .close())
                    .hasMessageContaining(server.getAddress());
            assertThat(output.getAll()).doesNotContain(PASSWORD);
            assertThat(output.getAll().split("APPLICATION FAILED TO START", 2)[1])
                    .containsIgnoringCase(cause);
        }
    }

    @Test
    void rejectionByMinorityDuringOutageStillStarts() {
        try (RedisServers servers = RedisServers.start(3, "--requirepass", "other")) {
            servers.get(0).kill();
            servers.get(1).kill();
            new ApplicationContextRunner()
                    .withConfiguration(AutoConfigurations.of(RedlockAutoConfiguration.class))
                    .withPropertyValues(
                            "redlock.nodes=" + String.join(",", servers.getAddresses()), "redlock.password=" + PASSWORD)
                    .run(context -> assertThat(context.getBean(LockClient.class)
                                    .inspector()
                                    .store()
                                    .available())
                            .isFalse());
        }
    }

    @Import(StartupProbe.class)
    @ImportAutoConfiguration({RedlockAutoConfiguration.class, DistributedLockAutoConfiguration.class})
    static class SlowApplication {}

    /** The application's first bean. It does not depend on the client, so it does not cause its creation. */
    static class StartupProbe implements SmartLifecycle {
        final boolean connectedAtCreation;
        final boolean availableAtCreation;
        boolean availableAtStart;

        private final ConfigurableListableBeanFactory beans;

        StartupProbe(ConfigurableListableBeanFactory beans) {
            this.beans = beans;
            connectedAtCreation = beans.containsSingleton("lockClient");
            availableAtCreation = connectedAtCreation && isAvailable();
        }

        private boolean isAvailable() {
            return beans.getBean(LockClient.class).inspector().store().available();
        }

        @Override
        public void start() {
            availableAtStart = isAvailable();
        }

        @Override
        public void stop() {}

        @Override
        public boolean isRunning() {
            return false;
        }

        @Override
        public int getPhase() {
            return Integer.MIN_VALUE;
        }
    }
}
