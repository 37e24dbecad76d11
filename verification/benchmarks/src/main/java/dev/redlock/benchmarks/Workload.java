package dev.redlock.benchmarks;

import java.time.Duration;
import java.util.concurrent.ThreadFactory;

/**
 * A closed loop: each thread acquires a lock, runs the body, releases the lock and repeats without delay.
 *
 * @param workTime how long the body sleeps
 */
record Workload(
        String name,
        int clientCount,
        int threadsPerClient,
        KeyDistribution keys,
        Duration workTime,
        boolean virtualThreads) {
    static final Workload ONE_THREAD = new Workload("1 thread", 1, 1, KeyDistribution.UNIQUE);
    static final Workload MANY_THREADS = new Workload("64 threads", 1, 64, KeyDistribution.UNIQUE);
    static final Workload HOT_KEY = new Workload("4 clients × 8 threads on one key", 4, 8, KeyDistribution.ONE);
    static final Workload ONE_KEY = new Workload("8 clients on one key", 8, 1, KeyDistribution.ONE);

    Workload(String name, int clientCount, int threadsPerClient, KeyDistribution keys) {
        this(name, clientCount, threadsPerClient, keys, Duration.ZERO, false);
    }

    /** Returns the multiplier of the iteration time. With a long wait queue, one cycle spans many grants. */
    int getIterationTimeFactor() {
        if (keys == KeyDistribution.ONE) {
            return clientCount >= 50 ? 4 : 2;
        }
        return virtualThreads ? 2 : 1;
    }

    ThreadFactory createThreadFactory() {
        return (virtualThreads ? Thread.ofVirtual() : Thread.ofPlatform()).factory();
    }
}
