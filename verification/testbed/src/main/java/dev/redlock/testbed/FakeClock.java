package dev.redlock.testbed;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/** A wall clock for processes, moved through libfaketime. Their monotonic clock is not affected. */
public final class FakeClock {
    // The dynamic loader expands $LIB to the architecture's directory.
    private static final String LIBRARY = System.getProperty("faketime.library", "/usr/$LIB/faketime/libfaketime.so.1");

    private final Path file;
    private Duration offset = Duration.ZERO;

    public FakeClock(Path directory) {
        file = directory.resolve("clock-offset");
        step(Duration.ZERO);
    }

    /** The environment that puts a process on this clock. */
    public Map<String, String> getEnvironment() {
        return createEnvironment(LIBRARY);
    }

    /** Like {@link #getEnvironment}, with the thread-safe build of the library. */
    public Map<String, String> getJvmEnvironment() {
        return createEnvironment(LIBRARY.replace("libfaketime.so", "libfaketimeMT.so"));
    }

    private Map<String, String> createEnvironment(String library) {
        return Map.of(
                "LD_PRELOAD",
                library + ":libc.so.6", // Redis hangs unless libc follows libfaketime.
                "FAKETIME_FORCE_MONOTONIC_FIX",
                "0", // Otherwise timed waits of a JVM return at once.
                "FAKETIME_TIMESTAMP_FILE",
                file.toString(),
                "FAKETIME_NO_CACHE",
                "1",
                "FAKETIME_DONT_FAKE_MONOTONIC",
                "1");
    }

    /** Moves the clock, backwards if the step is negative. Steps add up. */
    public synchronized void step(Duration step) {
        offset = offset.plus(step);
        try {
            Path next = file.resolveSibling("clock-offset.next");
            Files.writeString(next, String.format(Locale.ROOT, "%+.3f%n", offset.toMillis() / 1000.0));
            Files.move(next, file, ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
