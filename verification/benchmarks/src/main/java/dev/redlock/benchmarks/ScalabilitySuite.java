package dev.redlock.benchmarks;

import static dev.redlock.benchmarks.Comparison.compareCpuTime;
import static dev.redlock.benchmarks.Comparison.compareThroughput;
import static dev.redlock.benchmarks.Comparison.measureShareDeviation;
import static dev.redlock.benchmarks.Target.NONE;
import static dev.redlock.benchmarks.TargetSuite.MANY_THREADS;
import static dev.redlock.benchmarks.TargetSuite.ONE_KEY;
import static dev.redlock.benchmarks.TargetSuite.ONE_THREAD;

import dev.redlock.benchmarks.drivers.AnnotationDrivers;
import dev.redlock.benchmarks.drivers.ClockSkewDrivers;
import dev.redlock.benchmarks.drivers.RedissonDrivers;
import dev.redlock.benchmarks.drivers.RedlockDrivers;
import java.time.Duration;
import java.util.List;

/** Checks that the cost grows at most linearly with the work. */
final class ScalabilitySuite {
    /** Equal cost per unit of work, plus the variation between runs. */
    static final Target LINEAR = Target.atMost(1.2);

    private static final String CPU = "CPU per cycle";

    private ScalabilitySuite() {}

    static List<Benchmark> createBenchmarks() {
        BenchmarkCase zipf = MANY_THREADS.with(new Workload("Zipf keys", 1, 64, KeyDistribution.ZIPF));
        BenchmarkCase fourThreads = createThreadCase(4);
        BenchmarkCase manyClients =
                MANY_THREADS.with(new Workload("64 clients, distinct keys", 64, 1, KeyDistribution.UNIQUE));
        BenchmarkCase manyClientsOneKey =
                MANY_THREADS.with(new Workload("64 clients on one key", 64, 1, KeyDistribution.ONE));
        BenchmarkCase fourClients =
                MANY_THREADS.with(new Workload("4 clients, distinct keys", 4, 16, KeyDistribution.UNIQUE));
        BenchmarkCase transactional = MANY_THREADS.with(AnnotationDrivers.TRANSACTIONAL);
        BenchmarkCase virtualThreads = MANY_THREADS.with(
                new Workload("10,000 virtual threads", 1, 10_000, KeyDistribution.UNIQUE, Duration.ZERO, true));
        return List.of(
                Benchmark.of(
                        "thread-count",
                        compareCpuTime(createThreadCase(8), CPU, 1, LINEAR, ONE_THREAD),
                        compareCpuTime(MANY_THREADS, CPU, 1, LINEAR, createThreadCase(8)),
                        compareCpuTime(createThreadCase(1000), CPU, 1, LINEAR, MANY_THREADS)),
                Benchmark.of("virtual-threads", compareCpuTime(virtualThreads, CPU, 1, LINEAR, MANY_THREADS)),
                Benchmark.of(
                        "node-count",
                        compareCpuTime(
                                MANY_THREADS.withNodeCount(7),
                                "CPU per cycle and node",
                                7.0 / 3,
                                LINEAR,
                                MANY_THREADS.withNodeCount(3))),
                Benchmark.of(
                        "key-distribution",
                        compareCpuTime(zipf, CPU, 1, NONE, MANY_THREADS),
                        compareThroughput(zipf, NONE, zipf.withNodeCount(1).with(RedissonDrivers.LOCK)),
                        compareCpuTime(
                                MANY_THREADS.with(new Workload("1 KB keys", 1, 64, KeyDistribution.LONG)),
                                CPU,
                                1,
                                NONE,
                                MANY_THREADS)),
                Benchmark.of(
                        "1000-keys",
                        compareCpuTime(
                                fourThreads.with(RedlockDrivers.THOUSAND_KEYS),
                                "CPU per key",
                                100,
                                LINEAR,
                                fourThreads.with(RedlockDrivers.TEN_KEYS))),
                Benchmark.of(
                        "client-count",
                        compareCpuTime(manyClients, CPU, 1, LINEAR, ONE_THREAD),
                        compareCpuTime(manyClientsOneKey, CPU, 1, LINEAR, ONE_KEY),
                        measureShareDeviation(manyClientsOneKey, NONE)),
                Benchmark.of(
                        "async", compareCpuTime(MANY_THREADS.with(RedlockDrivers.ASYNC), CPU, 1, LINEAR, MANY_THREADS)),
                Benchmark.of(
                        "transactions",
                        compareCpuTime(
                                transactional,
                                CPU,
                                1,
                                LINEAR,
                                MANY_THREADS.with(AnnotationDrivers.API_AROUND_TRANSACTION)),
                        compareCpuTime(MANY_THREADS.with(AnnotationDrivers.FENCED), CPU, 1, NONE, transactional)),
                Benchmark.of(
                        "clock-skew",
                        measureSecondRounds(fourClients),
                        measureSecondRounds(fourClients.with(ClockSkewDrivers.LOCK)),
                        compareThroughput(fourClients.with(ClockSkewDrivers.LOCK), NONE, fourClients),
                        measureSecondRounds(ONE_KEY.with(ClockSkewDrivers.LOCK))),
                new Benchmark("renewal", _ -> BackgroundCostSuite.measureRenewal()),
                new Benchmark("idle", _ -> BackgroundCostSuite.measureIdle()),
                new Benchmark("start-up", StartupBenchmark::measure));
    }

    private static Comparison measureSecondRounds(BenchmarkCase subject) {
        return Comparison.of(
                subject,
                "second rounds per cycle",
                Unit.PERCENT,
                NONE,
                total -> total.divideByCycles(total.usage().secondRounds()));
    }

    private static BenchmarkCase createThreadCase(int threadCount) {
        return MANY_THREADS.with(
                new Workload(Unit.COUNT.format(threadCount) + " threads", 1, threadCount, KeyDistribution.UNIQUE));
    }
}
