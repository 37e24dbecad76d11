package dev.redlock.benchmarks;

import static dev.redlock.benchmarks.Comparison.compareThroughput;
import static dev.redlock.benchmarks.Target.atLeast;

import dev.redlock.benchmarks.drivers.LockImplementation;
import dev.redlock.benchmarks.drivers.StoreDrivers;
import java.util.List;

/** Compares Redlock on ZooKeeper, etcd and PostgreSQL with the most common lock library for each. */
final class StoreSuite {

    private StoreSuite() {}

    static List<Benchmark> createBenchmarks() {
        return List.of(
                createBenchmark(
                        "zookeeper-1-thread", StoreDrivers.ZOOKEEPER, StoreDrivers.CURATOR, Workload.ONE_THREAD, 0.95),
                createBenchmark(
                        "zookeeper-64-threads",
                        StoreDrivers.ZOOKEEPER,
                        StoreDrivers.CURATOR,
                        Workload.MANY_THREADS,
                        0.95),
                createBenchmark("zookeeper-hot-key", StoreDrivers.ZOOKEEPER, StoreDrivers.CURATOR, Workload.HOT_KEY, 2),
                createBenchmark("etcd-1-thread", StoreDrivers.ETCD, StoreDrivers.JETCD, Workload.ONE_THREAD, 0.95),
                createBenchmark("etcd-64-threads", StoreDrivers.ETCD, StoreDrivers.JETCD, Workload.MANY_THREADS, 0.95),
                createBenchmark("etcd-hot-key", StoreDrivers.ETCD, StoreDrivers.JETCD, Workload.HOT_KEY, 2),
                createBenchmark("jdbc-1-thread", StoreDrivers.JDBC, StoreDrivers.REGISTRY, Workload.ONE_THREAD, 0.95),
                createBenchmark(
                        "jdbc-64-threads", StoreDrivers.JDBC, StoreDrivers.REGISTRY, Workload.MANY_THREADS, 0.95),
                createBenchmark("jdbc-hot-key", StoreDrivers.JDBC, StoreDrivers.REGISTRY, Workload.HOT_KEY, 2));
    }

    private static Benchmark createBenchmark(
            String name, LockImplementation redlock, LockImplementation peer, Workload workload, double minRatio) {
        BenchmarkCase subject = new BenchmarkCase(redlock, 1, workload);
        return Benchmark.of(name, compareThroughput(subject, atLeast(minRatio), subject.with(peer)));
    }
}
