package dev.redlock.benchmarks;

import dev.redlock.benchmarks.drivers.LockImplementation;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Starts new servers for each case, warms the cases up, and interleaves their iterations. */
final class BenchmarkRunner {
    private static final Duration WARM_UP_ITERATION_TIME = Duration.ofMillis(500);

    /** The optimizing compiler starts on a method after about 15,000 calls, so earlier idleness is no steady state. */
    private static final long MIN_WARM_UP_CYCLES = 30_000;

    private final int iterationCount;
    private final Duration iterationTime;
    private final Duration firstWarmUpTimeout;
    private final Duration repeatWarmUpTimeout;
    private final boolean redlockOnly;
    private final Set<LockImplementation> warmedImplementations = new HashSet<>();

    BenchmarkRunner(
            int iterationCount,
            Duration iterationTime,
            Duration firstWarmUpTimeout,
            Duration repeatWarmUpTimeout,
            boolean redlockOnly) {
        this.iterationCount = iterationCount;
        this.iterationTime = iterationTime;
        this.firstWarmUpTimeout = firstWarmUpTimeout;
        this.repeatWarmUpTimeout = repeatWarmUpTimeout;
        this.redlockOnly = redlockOnly;
    }

    boolean isRedlockOnly() {
        return redlockOnly;
    }

    BenchmarkResult runComparisons(List<Comparison> comparisons) throws InterruptedException {
        List<BenchmarkCase> cases = Stream.concat(
                        comparisons.stream().map(Comparison::subject),
                        comparisons.stream().flatMap(comparison -> comparison.references().stream()))
                .distinct()
                .filter(benchmarkCase -> benchmarkCase.implementation().redlock() || !redlockOnly)
                .toList();
        Map<BenchmarkCase, CaseResult> results = new LinkedHashMap<>();
        List<BenchmarkFixture> fixtures = new ArrayList<>();
        try {
            for (BenchmarkCase benchmarkCase : cases) {
                BenchmarkFixture fixture = new BenchmarkFixture(benchmarkCase);
                fixtures.add(fixture);
                fixture.connectClients();
                warmUp(fixture);
            }
            System.gc();
            for (int i = 0; i < iterationCount; i++) {
                for (BenchmarkFixture fixture : fixtures) {
                    Duration duration = iterationTime.multipliedBy(
                            fixture.benchmarkCase.workload().getIterationTimeFactor());
                    results.computeIfAbsent(fixture.benchmarkCase, key -> new CaseResult(key, new ArrayList<>()))
                            .iterations()
                            .add(LoadGenerator.runIteration(fixture, duration));
                }
                Collections.reverse(fixtures);
            }
        } finally {
            fixtures.forEach(BenchmarkFixture::close);
        }
        List<ComparisonResult> comparisonResults = comparisons.stream()
                .filter(comparison -> cases.containsAll(comparison.references()))
                .map(comparison -> comparison.evaluate(results))
                .toList();
        return new BenchmarkResult(comparisonResults, List.copyOf(results.values()));
    }

    /** Runs until the JIT compiler is under 10% busy: three iterations in a row for a new implementation, else one. */
    private void warmUp(BenchmarkFixture fixture) throws InterruptedException {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        boolean firstCase = warmedImplementations.add(fixture.benchmarkCase.implementation());
        int requiredIdleCount = firstCase ? 3 : 1;
        long deadlineNanos = System.nanoTime() + (firstCase ? firstWarmUpTimeout : repeatWarmUpTimeout).toNanos();
        long cycleCount = 0;
        int idleCount = 0;
        while (idleCount < requiredIdleCount && System.nanoTime() - deadlineNanos < 0) {
            long initialCompilationMillis = compiler.getTotalCompilationTime();
            cycleCount +=
                    LoadGenerator.runIteration(fixture, WARM_UP_ITERATION_TIME).getCycleCount();
            boolean compiling = compiler.getTotalCompilationTime() - initialCompilationMillis
                    > WARM_UP_ITERATION_TIME.toMillis() / 10;
            idleCount = compiling || (firstCase && cycleCount < MIN_WARM_UP_CYCLES) ? 0 : idleCount + 1;
        }
    }
}
