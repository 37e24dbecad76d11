package dev.redlock.benchmarks;

import static dev.redlock.benchmarks.DocumentationWriter.MAIN_SUITE;
import static dev.redlock.benchmarks.InfoParser.getField;

import dev.redlock.testbed.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The entry point of {@code scripts/bench}. */
@Command(
        name = "scripts/bench",
        showDefaultValues = true,
        sortOptions = false,
        description =
                "Compares Redlock with peer libraries. Exits with 1 if a cycle fails or mutual exclusion is violated.",
        footer = "%nJAVA_HOME selects the JDK, JAVA_OPTS adds JVM flags, and SKIP_BUILD=1 reuses the last build.")
public final class BenchmarkCli implements Callable<Integer> {
    private static final int MIN_PUBLISHED_RUNS = 3;

    private final Map<String, List<Benchmark>> suites = new LinkedHashMap<>();

    @Parameters(
            paramLabel = "NAME",
            description = "Benchmarks, or the suites 'targets' (the default), 'scalability' and 'stores'.")
    List<String> names = new ArrayList<>();

    @Option(names = "--list", description = "Print the names of the benchmarks.")
    boolean list;

    @Option(names = "--write", description = "Run whole suites three times and write the medians and ranges to docs/.")
    boolean write;

    @Option(names = "--runs", paramLabel = "COUNT", description = "Runs, each on new servers: 1, or 3 with --write.")
    @Nullable
    Integer requestedRunCount;

    @Option(names = "--iterations", paramLabel = "COUNT", description = "Iterations of each case in a run.")
    int iterationCount = 7;

    @Option(
            names = "--iteration-time",
            paramLabel = "MILLIS",
            description = "Duration of an iteration; 2 to 4 times as long on one contended key.")
    int iterationMillis = 800;

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description = "Warm-up timeout for the first case of each lock implementation.")
    int firstWarmUpSeconds = 45;

    @Option(names = "--repeat-warm-up", paramLabel = "MILLIS", description = "Warm-up timeout for every later case.")
    int repeatWarmUpMillis = 10_000;

    @Option(names = "--no-peers", description = "Measure only Redlock.")
    boolean redlockOnly;

    @Option(names = "--help", usageHelp = true, description = "Print this help.")
    boolean help;

    private BenchmarkCli() {
        suites.put(MAIN_SUITE, TargetSuite.createBenchmarks());
        suites.put("scalability", ScalabilitySuite.createBenchmarks());
        suites.put("stores", StoreSuite.createBenchmarks());
    }

    public static void main(String[] args) {
        System.exit(new CommandLine(new BenchmarkCli()).execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (list) {
            System.out.print(formatBenchmarkNames());
            return ExitCode.OK;
        }
        List<String> selectedNames = names.isEmpty() ? List.of(MAIN_SUITE) : names;
        String usageError = findUsageError(selectedNames);
        if (usageError != null) {
            System.err.println(usageError);
            return ExitCode.USAGE;
        }
        BenchmarkRunner runner = new BenchmarkRunner(
                iterationCount,
                Duration.ofMillis(iterationMillis),
                Duration.ofSeconds(firstWarmUpSeconds),
                Duration.ofMillis(repeatWarmUpMillis),
                redlockOnly);
        boolean failed = false;
        for (String name : selectedNames) {
            List<BenchmarkSummary> summaries = runBenchmarks(findBenchmarks(name), runner);
            failed |= summaries.stream().anyMatch(summary -> summary.runs().contains(BenchmarkResult.FAILED));
            if (summaries.size() > 1 || getRunCount() > 1) {
                System.out.println(MarkdownReport.formatComparisons(summaries));
            }
            if (write) {
                new DocumentationWriter(Path.of("docs")).writeSuite(name, formatCaption(name), summaries);
            }
        }
        return failed ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    private int getRunCount() {
        return Objects.requireNonNullElse(requestedRunCount, write ? MIN_PUBLISHED_RUNS : 1);
    }

    private @Nullable String findUsageError(List<String> selectedNames) {
        for (String name : selectedNames) {
            if (findBenchmarks(name).isEmpty()) {
                return "Unknown benchmark '" + name + "'. The suites and their benchmarks are:\n"
                        + formatBenchmarkNames();
            }
            if (write && !suites.containsKey(name)) {
                return "--write requires one of the suites " + suites.keySet() + ", but got '" + name + "'.";
            }
        }
        if (getRunCount() < 1 || iterationCount < 1 || iterationMillis < 1) {
            return "--runs, --iterations and --iteration-time must be at least 1, but are %d, %d and %d."
                    .formatted(getRunCount(), iterationCount, iterationMillis);
        }
        if (write && getRunCount() < MIN_PUBLISHED_RUNS) {
            return "--runs must be at least " + MIN_PUBLISHED_RUNS + " with --write, but is " + getRunCount() + ".";
        }
        return write && redlockOnly ? "--write cannot be combined with --no-peers." : null;
    }

    /** Completes each run before the next, so that the samples of a benchmark are apart in time. */
    private List<BenchmarkSummary> runBenchmarks(List<Benchmark> benchmarks, BenchmarkRunner runner) {
        Map<String, List<BenchmarkResult>> resultsByName = new LinkedHashMap<>();
        for (int runNumber = 1; runNumber <= getRunCount(); runNumber++) {
            for (Benchmark benchmark : benchmarks) {
                List<BenchmarkResult> results = resultsByName.computeIfAbsent(benchmark.name(), _ -> new ArrayList<>());
                if (!results.contains(BenchmarkResult.FAILED)) {
                    results.add(runBenchmark(benchmark, runner, runNumber));
                }
            }
        }
        return resultsByName.entrySet().stream()
                .map(entry -> new BenchmarkSummary(entry.getKey(), entry.getValue()))
                .toList();
    }

    private BenchmarkResult runBenchmark(Benchmark benchmark, BenchmarkRunner runner, int runNumber) {
        long startNanos = System.nanoTime();
        BenchmarkResult result;
        try {
            result = benchmark.measurement().run(runner);
        } catch (Exception e) {
            LoggerFactory.getLogger(BenchmarkCli.class).error("Benchmark {} failed", benchmark.name(), e);
            result = BenchmarkResult.FAILED;
        }
        System.out.printf(
                "%s, run %d of %d (%.0f s)%n%n",
                benchmark.name(), runNumber, getRunCount(), (System.nanoTime() - startNanos) / 1e9);
        System.out.println(
                MarkdownReport.formatTables(List.of(new BenchmarkSummary(benchmark.name(), List.of(result)))));
        return result;
    }

    private List<Benchmark> findBenchmarks(String name) {
        return suites.getOrDefault(
                name,
                suites.values().stream()
                        .flatMap(List::stream)
                        .filter(benchmark -> benchmark.name().equals(name))
                        .toList());
    }

    private String formatBenchmarkNames() {
        StringBuilder text = new StringBuilder();
        suites.forEach((suiteName, benchmarks) -> {
            text.append(suiteName).append(':');
            benchmarks.forEach(benchmark -> text.append(' ').append(benchmark.name()));
            text.append('\n');
        });
        return text.toString();
    }

    private String formatCaption(String suiteName) throws IOException {
        String command =
                "scripts/bench %s --write --runs %d --iterations %d --iteration-time %d --warm-up %d --repeat-warm-up %d"
                        .formatted(
                                suiteName,
                                getRunCount(),
                                iterationCount,
                                iterationMillis,
                                firstWarmUpSeconds,
                                repeatWarmUpMillis);
        return "Median and range of %d runs on %s:%n`%s`".formatted(getRunCount(), describeMachine(), command);
    }

    private static String describeMachine() throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        String cpuModel = Files.exists(cpuInfo) ? getField(Files.readString(cpuInfo), "model name") : "";
        try (RedisServer server = RedisServer.start()) {
            return "%d cores (%s), %s, JDK %s, Redis %s"
                    .formatted(
                            Runtime.getRuntime().availableProcessors(),
                            cpuModel.isEmpty() ? System.getProperty("os.arch") : cpuModel,
                            System.getProperty("os.name"),
                            System.getProperty("java.version"),
                            getField(server.call(redis -> redis.info("server")), "redis_version"));
        }
    }
}
