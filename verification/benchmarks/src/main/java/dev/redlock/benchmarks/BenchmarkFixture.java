package dev.redlock.benchmarks;

import dev.redlock.benchmarks.BenchmarkCase.Network;
import dev.redlock.benchmarks.drivers.LockDriver;
import dev.redlock.benchmarks.drivers.ServerGroup;
import dev.redlock.testbed.FaultProxy;
import dev.redlock.testbed.ReservedPort;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;

/** The dedicated servers and the connected clients of one case. */
final class BenchmarkFixture implements AutoCloseable {
    private static final int PING_COUNT = 51;
    private static final int MAX_CONCURRENT_CONNECTS = 16;

    final BenchmarkCase benchmarkCase;
    final List<LockDriver> drivers = new ArrayList<>();

    private final ServerGroup servers;
    private final List<FaultProxy> proxies = new ArrayList<>();

    BenchmarkFixture(BenchmarkCase benchmarkCase) {
        this.benchmarkCase = benchmarkCase;
        servers = benchmarkCase.implementation().serverFactory().apply(benchmarkCase.nodeCount());
    }

    void connectClients() {
        Network network = benchmarkCase.network();
        if (network.delayMillis > 0) {
            servers.processes().forEach(server -> proxies.add(FaultProxy.to(server.getPort())));
            proxies.forEach(proxy -> proxy.setDelay(Duration.ofMillis(network.delayMillis)));
        }
        List<String> addresses = proxies.isEmpty()
                ? servers.addresses()
                : proxies.stream().map(FaultProxy::getAddress).toList();
        Function<List<String>, LockDriver> driverFactory =
                benchmarkCase.implementation().driverFactory();
        // The first client initializes the servers.
        drivers.add(driverFactory.apply(addresses));
        IntStream.range(1, benchmarkCase.workload().clientCount())
                .boxed()
                .gather(Gatherers.mapConcurrent(MAX_CONCURRENT_CONNECTS, _ -> driverFactory.apply(addresses)))
                .forEach(drivers::add);
        if (network == Network.ONE_FROZEN) {
            servers.processes().getFirst().freeze();
        } else if (network == Network.ONE_KILLED) {
            servers.processes().getFirst().kill();
        }
    }

    ResourceUsage readUsage() {
        long secondRounds = drivers.stream()
                .map(LockDriver::inspector)
                .filter(Objects::nonNull)
                .mapToLong(inspector -> inspector.store().secondRounds())
                .sum();
        return ResourceUsage.read(servers).plus(new ResourceUsage(-readProxyCpuNanos(), 0, secondRounds));
    }

    /** Returns the median time of a PING through a delaying proxy, or 0 without a proxy. */
    long measureRoundTripNanos() {
        if (proxies.isEmpty()) {
            return 0;
        }
        try (Jedis redis = new Jedis(ReservedPort.HOST, proxies.getFirst().getPort())) {
            return (long) Statistics.computeMedian(
                    IntStream.range(0, PING_COUNT).mapToDouble(_ -> {
                        long startNanos = System.nanoTime();
                        redis.ping();
                        return (double) (System.nanoTime() - startNanos);
                    }));
        }
    }

    @Override
    public void close() {
        // Concurrently, because each client of an unresponsive server waits for a timeout.
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            drivers.forEach(driver -> executor.execute(driver::close));
        }
        proxies.forEach(FaultProxy::close);
        servers.stop().run();
    }

    /** The proxies run in this JVM, so their CPU time is subtracted from the client's. */
    private long readProxyCpuNanos() {
        if (proxies.isEmpty()) {
            return 0;
        }
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads.getThreadInfo(threads.getAllThreadIds()))
                .filter(thread -> thread != null && thread.getThreadName().equals("testbed-proxy"))
                .mapToLong(thread -> Math.max(0, threads.getThreadCpuTime(thread.getThreadId())))
                .sum();
    }
}
