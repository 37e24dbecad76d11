package dev.redlock.spring.aop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.testbed.JvmCommand;
import dev.redlock.testbed.ServerProcess;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;

/** Whole applications in JVMs of their own, since a filtering class loader would not hide a class from the starter. */
class BareClassPathTest {
    private static final String REQUIRED =
            "classes|test-classes.*|redlock-.*|spring-(core|jcl|beans|context|aop|expression)-\\d.*"
                    + "|spring-boot-(autoconfigure-)?\\d.*|commons-logging.*|asm.*|slf4j-api.*|jedis.*";

    @ParameterizedTest
    @CsvSource({"nothing, locked: true true", "reactor-core.*|reactive-streams.*, locked: true true true"})
    void itLocksWithoutActuatorMicrometerTransactionsOrWeb(String extra, String expected) {
        List<String> command = new ArrayList<>(
                JvmCommand.build(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"), App.class, List.of()));
        int classPath = command.indexOf("-cp") + 1;
        command.set(
                classPath,
                Pattern.compile(File.pathSeparator)
                        .splitAsStream(command.get(classPath))
                        .filter(entry -> new File(entry).getName().matches(REQUIRED + "|" + extra))
                        .collect(Collectors.joining(File.pathSeparator)));
        try (ServerProcess jvm = new ServerProcess("bare")) {
            jvm.run(command);
            assertThat(jvm.readLog().lines()).contains(expected);
        }
    }

    @EnableAutoConfiguration
    @Import(Service.class)
    static class App {
        public static void main(String[] arguments) {
            boolean reactor = ClassUtils.isPresent("reactor.core.publisher.Mono", null);
            SpringApplication application = new SpringApplication(App.class);
            if (reactor) {
                application.addPrimarySources(List.of(ReactiveService.class));
            }
            try (var context = application.run("--redlock.store=memory", "--spring.aop.auto=false")) {
                Service service = context.getBean(Service.class);
                System.out.println(
                        "locked: " + service.now(7) + " " + service.later().join()
                                + (reactor
                                        ? " "
                                                + context.getBean(ReactiveService.class)
                                                        .later()
                                                        .block()
                                        : ""));
            }
        }
    }

    static class Service {
        @DistributedLock(key = "#id")
        Object now(long id) {
            return CurrentLease.get().isValid();
        }

        @DistributedLock
        CompletableFuture<Boolean> later() {
            return CompletableFuture.completedFuture(CurrentLease.get().isValid());
        }
    }

    static class ReactiveService {
        @DistributedLock
        Mono<Boolean> later() {
            return Mono.just(CurrentLease.get().isValid());
        }
    }
}
