package dev.redlock.benchmarks;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.benchmarks.drivers.RedlockDrivers;
import dev.redlock.benchmarks.drivers.ServerGroup;
import dev.redlock.testbed.RedisServers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;

/** Measures the resource usage of a client that neither acquires nor releases locks. */
final class BackgroundCostSuite {
    /** The default lease, which covers three renewal rounds. */
    private static final Duration OBSERVATION_TIME = Duration.ofSeconds(10);

    private BackgroundCostSuite() {}

    private record Cost(ResourceUsage usage, long renewals, long lostLeases, long requests, long bytes) {
        double getCpuNanos() {
            return (double) (usage.clientCpuNanos() + usage.serverCpuNanos());
        }
    }

    static BenchmarkResult measureRenewal() throws InterruptedException {
        Cost many = measureCost(100_000);
        Cost few = measureCost(10_000);
        String subject = "Redlock API, 5 nodes, 100,000 leases held";
        return new BenchmarkResult(
                List.of(
                        new ComparisonResult(
                                subject, "leases lost", "", (double) many.lostLeases(), Unit.COUNT, Target.atMost(0)),
                        createRateResult(subject, "renewals/s", many.renewals()),
                        createCpuResult(
                                subject, "client CPU, of one core", many.usage().clientCpuNanos()),
                        createCpuResult(
                                subject,
                                "CPU of all nodes, of one core",
                                many.usage().serverCpuNanos()),
                        new ComparisonResult(
                                subject,
                                "CPU per lease",
                                "10,000 leases held",
                                many.getCpuNanos() / (10 * few.getCpuNanos()),
                                Unit.RATIO,
                                ScalabilitySuite.LINEAR)),
                List.of());
    }

    static BenchmarkResult measureIdle() throws InterruptedException {
        Cost idle = measureCost(0);
        String subject = "Redlock API, 5 nodes, idle";
        return new BenchmarkResult(
                List.of(
                        createRateResult(subject, "requests/s to each node", idle.requests()),
                        createRateResult(subject, "bytes/s to each node", idle.bytes())),
                List.of());
    }

    private static Cost measureCost(int leaseCount) throws InterruptedException {
        try (RedisServers servers = RedisServers.start(5);
                LockClient client = RedlockDrivers.connect(servers.getAddresses());
                Jedis node = servers.get(0).connect()) {
            List<Lease> leases = new ArrayList<>();
            for (int firstKey = 0; firstKey < leaseCount; firstKey += 1000) {
                List<CompletableFuture<Lease>> batch = IntStream.range(firstKey, firstKey + 1000)
                        .mapToObj(key -> client.lock("k" + key).acquireAsync(RedlockDrivers.WAIT_TIMEOUT))
                        .toList();
                batch.forEach(lease -> leases.add(lease.join()));
            }
            Cost before = readTotals(servers, client, node);
            Thread.sleep(OBSERVATION_TIME);
            Cost after = readTotals(servers, client, node);
            return new Cost(
                    after.usage().minus(before.usage()),
                    after.renewals() - before.renewals(),
                    leases.stream().filter(lease -> !lease.isValid()).count(),
                    after.requests() - before.requests(),
                    after.bytes() - before.bytes());
        }
    }

    private static Cost readTotals(RedisServers servers, LockClient client, Jedis node) {
        String stats = node.info("stats");
        return new Cost(
                ResourceUsage.read(ServerGroup.of(servers)),
                client.inspector().counts().renewals(),
                0,
                Long.parseLong(InfoParser.getField(stats, "total_reads_processed")),
                Long.parseLong(InfoParser.getField(stats, "total_net_input_bytes")));
    }

    private static ComparisonResult createCpuResult(String subject, String metric, long cpuNanos) {
        return new ComparisonResult(
                subject, metric, "", (double) cpuNanos / OBSERVATION_TIME.toNanos(), Unit.PERCENT, Target.NONE);
    }

    private static ComparisonResult createRateResult(String subject, String metric, long total) {
        return new ComparisonResult(
                subject, metric, "", (double) total / OBSERVATION_TIME.toSeconds(), Unit.COUNT, Target.NONE);
    }
}
