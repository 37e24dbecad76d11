package dev.redlock.kotlin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.spring.autoconfigure.DistributedLockAutoConfiguration;
import dev.redlock.spring.autoconfigure.RedlockAutoConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Runs once for each code generation strategy. */
abstract class KotlinContract {
    private final KotlinFixtures fixtures;

    KotlinContract(KotlinFixtures fixtures) {
        this.fixtures = fixtures;
    }

    static List<String> listSelfInvocations() throws IOException {
        return Pattern.compile("(?m)^open class (?!Orders )(\\w+)")
                .matcher(Files.readString(Path.of("src/test/kotlin/SelfInvocations.kt")))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("listSelfInvocations")
    void selfInvocationFailsStartup(String className) {
        createRunner("bypass." + className)
                .run(context ->
                        assertThat(context).as(className).getFailure().hasMessageContainingAll(".pay", "on 'this'"));
    }

    @ParameterizedTest
    @CsvSource({"SuspendFunction, suspend function", "DateInDataClass, time zone", "MisspeltProperty, idd"})
    void misuseFailsStartup(String className, String problem) {
        createRunner("beans." + className)
                .run(context -> assertThat(context).getFailure().hasMessageContainingAll(className + ".pay(", problem));
    }

    @Test
    void callsThatKeepTheLockAreAllowed() {
        assertEachCallHolds("beans.SafeCalls", "order:7");
    }

    @Test
    void valueClassIsOneKeyBoxedOrUnboxed() {
        assertEachCallHolds("beans.ValueClassKeys", "7");
    }

    private void assertEachCallHolds(String className, String expectedKey) {
        createRunner(className).run(context -> {
            Supplier<?> calls = context.getBean(Supplier.class);
            assertThat(List.<Object>copyOf((List<?>) calls.get())).containsOnly(List.of(expectedKey));
        });
    }

    private ApplicationContextRunner createRunner(String className) {
        return new ApplicationContextRunner()
                .withClassLoader(fixtures.getClassLoader())
                .withConfiguration(AutoConfigurations.of(
                        AopAutoConfiguration.class,
                        RedlockAutoConfiguration.class,
                        DistributedLockAutoConfiguration.class))
                .withPropertyValues("redlock.store=memory")
                .withBean(fixtures.loadClass(className));
    }
}
