package dev.redlock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.benchmarks.drivers.LockImplementation;
import dev.redlock.benchmarks.drivers.RedissonDrivers;
import dev.redlock.benchmarks.drivers.RedlockDrivers;
import dev.redlock.testbed.JvmCommand;
import dev.redlock.testbed.RedisServers;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The time from {@code main} to the first unlock, in a new JVM on new servers. */
public final class StartupBenchmark {
    private StartupBenchmark() {}

    public static void main(String[] args) {
        long startNanos = System.nanoTime();
        getImplementation(args[0])
                .driverFactory()
                .apply(List.of(args[1].split(",")))
                .cycle()
                .accept("first", () -> {});
        System.out.println(System.nanoTime() - startNanos);
        System.exit(0);
    }

    static BenchmarkResult measure(BenchmarkRunner runner) throws IOException {
        List<ComparisonResult> comparisons = new ArrayList<>();
        for (String library : runner.isRedlockOnly() ? List.of("redlock") : List.of("redlock", "redisson")) {
            double[] samplesNanos = {
                measureStartupNanos(library), measureStartupNanos(library), measureStartupNanos(library)
            };
            comparisons.add(new ComparisonResult(
                    getImplementation(library).name() + ", 5 nodes",
                    "new JVM, main to first unlock",
                    "",
                    Statistics.computeMedian(Arrays.stream(samplesNanos)),
                    Unit.MILLIS,
                    Target.NONE));
        }
        return new BenchmarkResult(comparisons, List.of());
    }

    private static LockImplementation getImplementation(String library) {
        return library.equals("redlock") ? RedlockDrivers.LOCK : RedissonDrivers.RED_LOCK;
    }

    private static double measureStartupNanos(String library) throws IOException {
        try (RedisServers servers = RedisServers.start(5)) {
            List<String> arguments = List.of(library, String.join(",", servers.getAddresses()));
            Process child = new ProcessBuilder(JvmCommand.build(List.of(), StartupBenchmark.class, arguments))
                    .redirectError(Redirect.INHERIT)
                    .start();
            return Double.parseDouble(new String(child.getInputStream().readAllBytes(), UTF_8));
        }
    }
}
