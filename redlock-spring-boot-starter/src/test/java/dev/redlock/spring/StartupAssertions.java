package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.spring.internal.metadata.LockMisuseException;
import java.util.Objects;
import java.util.stream.Stream;

/** Assertions on applications that must not start. */
public final class StartupAssertions {
    private StartupAssertions() {}

    /** Asserts that start-up fails with a report that names the locked method, the problem and the fix. */
    public static void assertStartupFails(TestApp app, String problem, String fix, Class<?>... beans) {
        Throwable failure = catchThrowable(() -> app.start(beans).close());
        assertThat(failure).as("the start-up failure").isNotNull();
        LockMisuseException misuse = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(LockMisuseException.class::isInstance)
                .map(LockMisuseException.class::cast)
                .findFirst()
                .orElseThrow(() -> new AssertionError("Expected a LockMisuseException", failure));
        assertThat(misuse.getProblem())
                .containsPattern("\\.(pay|afterPropertiesSet|close|shutdown|run|accept|setBeanName)\\(")
                .contains(problem);
        assertThat(misuse.getFix()).contains(fix);
    }
}
