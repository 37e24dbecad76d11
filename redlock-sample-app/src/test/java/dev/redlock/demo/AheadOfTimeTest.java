package dev.redlock.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.sample.ShopApplication;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.ServerProcess;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplicationAotProcessor;

/** Runs the processor that Boot's build plugins run, compiles what it generates, and starts the shop from that. */
class AheadOfTimeTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final String MAIN_CLASS = ShopApplication.class.getName();

    @Test
    void theShopLocksAfterAheadOfTimeProcessing() throws Exception {
        try (ServerProcess process = new ServerProcess("aot");
                RedisServer redis = RedisServer.start()) {
            process.run(buildJavaCommand(
                    "-cp",
                    CLASS_PATH,
                    SpringApplicationAotProcessor.class.getName(),
                    MAIN_CLASS,
                    "sources",
                    "resources",
                    "classes",
                    "shop",
                    "shop"));
            String classPath = String.join(File.pathSeparator, "classes", "resources", CLASS_PATH);
            List<String> javac = buildJavaCommand(
                    "com.sun.tools.javac.Main", "-proc:none", "-parameters", "-cp", classPath, "-d", "classes");
            javac.addAll(listFiles(process.getDirectory().resolve("sources")));
            process.run(javac);

            StringBuilder hints = new StringBuilder();
            for (String file : listFiles(process.getDirectory().resolve("resources"))) {
                hints.append(Files.readString(Path.of(file)));
            }
            assertThat(hints).contains(".lua");

            process.start(buildJavaCommand(
                    "-Dspring.aot.enabled=true",
                    "-Djava.io.tmpdir=" + process.getDirectory(),
                    "-cp",
                    classPath,
                    MAIN_CLASS,
                    "--server.port=" + process.getPort(),
                    "--redlock.nodes=" + redis.getAddress()));
            ShopProcess shop = new ShopProcess("A", process);
            shop.awaitReady();

            assertThat(process.readLog()).contains("Starting AOT-processed");
            assertThat(shop.sendRequest("POST", "/products/tea/buy").body()).isEqualTo("sold");
            assertThat(shop.sendRequest("GET", "/actuator/metrics/redlock.held").body())
                    .contains("\"sku\"");
            assertThat(shop.sendRequest("GET", "/actuator/redlock").body()).contains("VOTER");
        }
    }

    private static List<String> buildJavaCommand(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC"));
        command.addAll(List.of(arguments));
        return command;
    }

    private static List<String> listFiles(Path directory) throws Exception {
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.filter(Files::isRegularFile).map(Path::toString).toList();
        }
    }
}
