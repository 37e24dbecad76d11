package dev.redlock.benchmarks;

import static dev.redlock.benchmarks.Comparison.compareMaxWait;
import static dev.redlock.benchmarks.Comparison.compareThroughput;
import static dev.redlock.benchmarks.Comparison.measureShareDeviation;
import static dev.redlock.benchmarks.Target.atLeast;
import static dev.redlock.benchmarks.Target.atMost;

import dev.redlock.benchmarks.BenchmarkCase.Network;
import dev.redlock.benchmarks.drivers.AnnotationDrivers;
import dev.redlock.benchmarks.drivers.BaselineDrivers;
import dev.redlock.benchmarks.drivers.Lock4jDrivers;
import dev.redlock.benchmarks.drivers.LockImplementation;
import dev.redlock.benchmarks.drivers.RedissonDrivers;
import dev.redlock.benchmarks.drivers.RedlockDrivers;
import dev.redlock.benchmarks.drivers.SpringIntegrationDrivers;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The main suite: the project's performance targets on Redis. */
final class TargetSuite {
    static final BenchmarkCase MANY_THREADS = new BenchmarkCase(RedlockDrivers.LOCK, 5, Workload.MANY_THREADS);
    static final BenchmarkCase ONE_THREAD = MANY_THREADS.with(Workload.ONE_THREAD);
    static final BenchmarkCase ONE_KEY = MANY_THREADS.with(Workload.ONE_KEY);

    private static final BenchmarkCase ONE_NODE = MANY_THREADS.withNodeCount(1);

    /** With four clients, each has 20% to 30% of the grants. */
    private static final Target EQUAL_SHARES = atMost(0.2);

    private TargetSuite() {}

    static List<Benchmark> createBenchmarks() {
        BenchmarkCase annotation = MANY_THREADS.with(AnnotationDrivers.LOCK);
        BenchmarkCase oneThreadAnnotation = ONE_THREAD.with(AnnotationDrivers.LOCK);
        BenchmarkCase oneNodeAnnotation = ONE_NODE.with(AnnotationDrivers.LOCK);
        BenchmarkCase delayedManyThreads = MANY_THREADS.with(Network.DELAY_1_MS);
        BenchmarkCase delayedOneThread = ONE_THREAD.with(Network.DELAY_1_MS);
        return List.of(
                Benchmark.of(
                        "64-threads",
                        compareThroughput(MANY_THREADS, atLeast(15), MANY_THREADS.with(RedissonDrivers.RED_LOCK))
                                .asHeadline(),
                        compareThroughput(MANY_THREADS, atLeast(2), ONE_NODE.with(RedissonDrivers.LOCK)),
                        compareThroughput(annotation, atLeast(3), ONE_NODE.with(RedissonDrivers.LOCK))
                                .asHeadline()),
                Benchmark.of(
                        "1-thread",
                        compareThroughput(ONE_THREAD, atLeast(4), ONE_THREAD.with(RedissonDrivers.RED_LOCK)),
                        compareThroughput(oneThreadAnnotation, atLeast(6), ONE_THREAD.with(RedissonDrivers.RED_LOCK))
                                .asHeadline()),
                Benchmark.of(
                        "64-threads-1ms",
                        compareThroughput(
                                delayedManyThreads, atLeast(4), delayedManyThreads.with(BaselineDrivers.LOCK))),
                Benchmark.of(
                        "1-thread-1ms",
                        compareThroughput(delayedOneThread, atLeast(4), delayedOneThread.with(BaselineDrivers.LOCK)),
                        compareWithRoundTrips(delayedOneThread, 2, atMost(1.2)),
                        compareWithRoundTrips(oneThreadAnnotation.with(Network.DELAY_1_MS), 1, atMost(1.3))
                                .asHeadline()),
                Benchmark.of(
                        "1-thread-10ms",
                        compareWithRoundTrips(oneThreadAnnotation.with(Network.DELAY_10_MS), 1, atMost(1.2))
                                .asHeadline()),
                createNodeDownBenchmark("64-threads-node-down", MANY_THREADS),
                createNodeDownBenchmark("1-thread-node-down", ONE_THREAD),
                createOneNodeBenchmark("64-threads-1-node", ONE_NODE),
                createOneNodeBenchmark("1-thread-1-node", ONE_THREAD.withNodeCount(1)),
                createHotKeyBenchmark(),
                Benchmark.of(
                        "8-clients",
                        compareThroughput(ONE_KEY, atLeast(3), ONE_KEY.with(RedissonDrivers.RED_LOCK)),
                        measureShareDeviation(ONE_KEY, EQUAL_SHARES)),
                createUtilizationBenchmark(),
                Benchmark.of(
                        "acquire-overhead",
                        compareThroughput(MANY_THREADS, atLeast(0.95), MANY_THREADS.with(RedlockDrivers.TRY))),
                Benchmark.of("annotation-overhead", compareThroughput(annotation, atLeast(0.9), MANY_THREADS)),
                Benchmark.of(
                        "annotation-overhead-1-node",
                        compareThroughput(oneNodeAnnotation, atLeast(0.9), ONE_NODE),
                        compareThroughput(oneNodeAnnotation, atLeast(3), ONE_NODE.with(Lock4jDrivers.LOCK))),
                Benchmark.of(
                        "fair-lock",
                        compareThroughput(
                                ONE_NODE.with(RedlockDrivers.FAIR), atLeast(2), ONE_NODE.with(RedissonDrivers.FAIR))),
                Benchmark.of(
                        "shared-lock",
                        compareThroughput(
                                ONE_NODE.with(RedlockDrivers.SHARED), atLeast(2), ONE_NODE.with(RedissonDrivers.READ))),
                Benchmark.of(
                        "10-keys",
                        compareThroughput(
                                ONE_NODE.with(RedlockDrivers.TEN_KEYS),
                                atLeast(2),
                                createOneNodeCases(ONE_NODE, RedissonDrivers.TEN_LOCKS, RedissonDrivers.TEN_VALUES))),
                Benchmark.of(
                        "overlapping-key-sets",
                        compareThroughput(createOverlappingCase(5000), atLeast(0.7), createOverlappingCase(50))
                                .asHeadline()),
                Benchmark.of(
                        "400-clients",
                        compareThroughput(createManyClientsCase(400), atLeast(0.7), createManyClientsCase(50))
                                .asHeadline(),
                        Comparison.of(
                                createManyClientsCase(400), "clients without a grant", Unit.COUNT, atMost(0), total ->
                                        (double) total.countStarvedClients())));
    }

    private static Comparison compareWithRoundTrips(BenchmarkCase subject, int roundTripCount, Target target) {
        return Comparison.of(
                subject,
                "p50 latency ÷ " + roundTripCount + (roundTripCount == 1 ? " round trip" : " round trips"),
                Unit.RATIO,
                target,
                total -> (double) total.cycleNanos().getValueAtPercentile(50)
                        / (roundTripCount * total.roundTripNanos()));
    }

    private static Benchmark createNodeDownBenchmark(String name, BenchmarkCase healthy) {
        return Benchmark.of(
                name,
                compareThroughput(healthy.with(Network.ONE_FROZEN), atLeast(0.9), healthy),
                compareThroughput(healthy.with(Network.ONE_KILLED), atLeast(0.9), healthy));
    }

    private static Benchmark createOneNodeBenchmark(String name, BenchmarkCase subject) {
        BenchmarkCase[] peers = createOneNodeCases(
                subject, RedissonDrivers.LOCK, RedissonDrivers.FENCED, SpringIntegrationDrivers.SPIN);
        return Benchmark.of(
                name,
                compareThroughput(subject, atLeast(2), peers),
                compareThroughput(subject.with(AnnotationDrivers.LOCK), atLeast(2), peers)
                        .asHeadline(),
                // On one node this is a plain SET NX without token, renewal or queue: a lower bound on cost, not a
                // peer.
                compareThroughput(subject, Target.NONE, subject.with(BaselineDrivers.LOCK)));
    }

    private static Benchmark createHotKeyBenchmark() {
        BenchmarkCase subject = MANY_THREADS.with(Workload.HOT_KEY);
        BenchmarkCase[] peers = createOneNodeCases(
                subject,
                RedissonDrivers.LOCK,
                RedissonDrivers.FAIR,
                SpringIntegrationDrivers.SPIN,
                SpringIntegrationDrivers.PUB_SUB);
        return Benchmark.of(
                "hot-key",
                compareThroughput(subject, atLeast(10), peers).asHeadline(),
                compareMaxWait(subject, atMost(0.1), peers),
                measureShareDeviation(subject, EQUAL_SHARES));
    }

    private static Benchmark createUtilizationBenchmark() {
        BenchmarkCase subject = MANY_THREADS.with(createOneKeyWorkload(Workload.HOT_KEY.name(), 4, 8));
        return Benchmark.of(
                "lock-utilization",
                Comparison.of(
                        subject,
                        "lock utilization",
                        Unit.PERCENT,
                        atLeast(0.9),
                        total -> (double) total.heldNanos() / total.durationNanos()));
    }

    private static BenchmarkCase createOverlappingCase(int keySetCount) {
        String name = Unit.COUNT.format(keySetCount) + " overlapping key sets";
        return MANY_THREADS
                .with(RedlockDrivers.OVERLAPPING_KEYS)
                .with(new Workload(name, 1, keySetCount, KeyDistribution.PER_THREAD, Duration.ZERO, true));
    }

    private static BenchmarkCase createManyClientsCase(int clientCount) {
        return ONE_NODE.with(createOneKeyWorkload(clientCount + " clients on one key", clientCount, 1));
    }

    private static Workload createOneKeyWorkload(String name, int clientCount, int threadsPerClient) {
        return new Workload(
                name + ", 1 ms of work",
                clientCount,
                threadsPerClient,
                KeyDistribution.ONE,
                Duration.ofMillis(1),
                false);
    }

    private static BenchmarkCase[] createOneNodeCases(BenchmarkCase template, LockImplementation... peers) {
        return Stream.of(peers).map(template.withNodeCount(1)::with).toArray(BenchmarkCase[]::new);
    }
}
