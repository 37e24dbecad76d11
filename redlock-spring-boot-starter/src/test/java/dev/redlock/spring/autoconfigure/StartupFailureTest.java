package dev.redlock.spring.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.redlock.testbed.RedisServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.ByteArrayResource;

/** Bad settings, through a real start-up, so that the test reads the report that a user would. */
@ExtendWith(OutputCaptureExtension.class)
class StartupFailureTest {
    private static final RedisServer SERVER = RedisServer.start();

    @AfterAll
    static void stopServer() {
        SERVER.close();
    }

    static Stream<Arguments> listInvalidSettings() {
        return Stream.of(
                arguments("{password: s3cret}", "Set redlock.nodes"),
                arguments("{nodes: ' , '}", "redlock.store=memory"),
                arguments("{store: Mongo}", "'mongo' is not a known store"),
                arguments("{store: 'redis://:s3cret@NODE'}", "Redis addresses go in redlock.nodes"),
                arguments("{store: ZooKeeper}", "dev.redlock:redlock-store-zookeeper"),
                arguments("{nodes: 'redis://:s3cret@NODE0x'}", "port"),
                arguments("{nodes: 'redis://:s3cret@NODE, redis://:s3cret@NODE'}", "twice"),
                arguments("{nodes: 'redis://:s3cret@NODE', lease: 0s}", "lease"),
                arguments("{nodes: 'redis://:s3cret@NODE', lease: soon}", "redlock.lease"),
                arguments("{nodes: 'redis://:s3cret@NODE', wait-time: -1s}", "redlock.wait-time is negative"),
                arguments("{nodes: 'redis://:s3cret@NODE', ssl: true}", "rediss://"),
                arguments("{nodes: 'rediss://:s3cret@NODE', ssl.bundle: nope}", "spring.ssl.bundle"),
                arguments("{nodes: ['redis://:s3cret@NODE', {host: b, password: s3cret}]}", "list of strings"),
                arguments("{'nodes[0]': 'redis://:s3cret@NODE', 'nodes[2]': 'redis://:s3cret@NODE'}", "without gaps"),
                arguments("'redis://:s3cret@NODE'", "redlock.nodes"),
                arguments("{nodes: NODE, key-prefix: '${APP_NAME}:lock:'}", "${APP_NAME}"),
                arguments("{nodes: NODE, lease-time: 5s}", "redlock.lease-time"),
                arguments("{node: 'redis://:s3cret@NODE'}", "redlock.node is not"),
                arguments("{nodes: NODE, password: 's3cret${SUFFIX}'}", "redlock.password"),
                arguments("{nodes: NODE, 'redis://:s3cret@NODE': 1}", "is not a known property"));
    }

    @ParameterizedTest
    @MethodSource("listInvalidSettings")
    void namesTheFixAndNoPassword(String settings, String expectedText, CapturedOutput output) throws IOException {
        byte[] yaml = ("redlock: " + settings.replace("NODE", SERVER.getAddress())).getBytes(UTF_8);
        StandardEnvironment environment = new StandardEnvironment();
        new YamlPropertySourceLoader()
                .load("settings", new ByteArrayResource(yaml))
                .forEach(environment.getPropertySources()::addFirst);
        SpringApplication application = new SpringApplication(RedlockAutoConfiguration.class);
        application.setWebApplicationType(WebApplicationType.NONE);
        application.setEnvironment(environment);

        Throwable failure = catchThrowable(
                () -> application.run("--spring.main.lazy-initialization=true").close());

        assertThat(failure).isNotNull();
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        assertThat(output.getAll() + trace).doesNotContain("s3cret");
        assertThat(output.getAll()).containsSubsequence("APPLICATION FAILED TO START", expectedText);
    }
}
