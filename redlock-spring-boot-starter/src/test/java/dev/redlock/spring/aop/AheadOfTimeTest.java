package dev.redlock.spring.aop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.LockClient;
import dev.redlock.Redlock;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.autoconfigure.DistributedLockAutoConfiguration;
import dev.redlock.spring.internal.metadata.KeysTest;
import dev.redlock.spring.jdbc.JdbcFence;
import dev.redlock.spring.jdbc.JdbcFenceAutoConfiguration;
import dev.redlock.testbed.JvmCommand;
import dev.redlock.testbed.ServerProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringApplicationAotProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** It is its own application, since Spring cannot process a nested main class. */
@Import({
    AheadOfTimeTest.Service.class,
    AheadOfTimeTest.Beans.class,
    DistributedLockAutoConfiguration.class,
    JdbcFenceAutoConfiguration.class
})
public class AheadOfTimeTest {
    private static final List<String> JVM_OPTIONS = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    @Test
    void anApplicationThatWasProcessedAheadOfTimeLocksAndHasItsHints() throws IOException {
        try (ServerProcess jvm = new ServerProcess("aot")) {
            jvm.run(JvmCommand.build(
                    JVM_OPTIONS,
                    SpringApplicationAotProcessor.class,
                    List.of(AheadOfTimeTest.class.getName(), "sources", "resources", "classes", "test", "app")));
            StringBuilder hints = new StringBuilder();
            for (Path file : listFiles(jvm.getDirectory().resolve("resources"))) {
                hints.append(Files.readString(file).replace("\\/", "/"));
            }
            assertThat(hints)
                    .contains(KeysTest.Line.class.getName(), JdbcFence.SCHEMA)
                    .containsPattern("\"name\": \"key\"");

            Path classes = jvm.getDirectory().resolve("classes");
            String classPath = classes + File.pathSeparator + System.getProperty("java.class.path");
            List<String> javac = new ArrayList<>(List.of("-proc:none", "-cp", classPath, "-d", classes.toString()));
            listFiles(jvm.getDirectory().resolve("sources")).forEach(source -> javac.add(source.toString()));
            assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac.toArray(String[]::new)))
                    .isZero();

            List<String> command = new ArrayList<>(JvmCommand.build(JVM_OPTIONS, AheadOfTimeTest.class, List.of()));
            command.set(command.indexOf("-cp") + 1, classPath);
            command.add(1, "-Dspring.aot.enabled=true");
            jvm.run(command);
            assertThat(jvm.readLog()).contains("AOT-processed", "locked: true");
        }
    }

    private static List<Path> listFiles(Path dir) throws IOException {
        try (Stream<Path> all = Files.walk(dir)) {
            return all.filter(Files::isRegularFile).toList();
        }
    }

    public static void main(String[] arguments) {
        try (var context = SpringApplication.run(AheadOfTimeTest.class, "--spring.main.web-application-type=none")) {
            var cart = new KeysTest.Cart(List.of(new KeysTest.Line("a")));
            System.out.println("locked: " + context.getBean(Service.class).buy(cart));
        }
    }

    static class Beans {
        @Bean
        LockClient lockClient() {
            return Redlock.inMemory();
        }

        @Bean
        KeysTest.Tenant tenant() {
            return new KeysTest.Tenant();
        }

        @Bean
        DataSource dataSource() {
            return new DriverManagerDataSource();
        }
    }

    static class Service {
        @DistributedLock(key = "#cart.lines.![@tenant.key(sku)]")
        public boolean buy(KeysTest.Cart cart) {
            return CurrentLease.get().isValid();
        }
    }
}
