package dev.redlock.benchmarks;

import dev.redlock.benchmarks.drivers.ServerGroup;
import java.time.Duration;

/** Cumulative counters, or the difference between two readings of them. */
record ResourceUsage(long clientCpuNanos, long serverCpuNanos, long secondRounds) {

    /** Reads the CPU time of this JVM and of {@code servers}. */
    static ResourceUsage read(ServerGroup servers) {
        Duration clientCpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
        return new ResourceUsage(clientCpu.toNanos(), servers.readCpuNanos(), 0);
    }

    ResourceUsage plus(ResourceUsage other) {
        return new ResourceUsage(
                clientCpuNanos + other.clientCpuNanos,
                serverCpuNanos + other.serverCpuNanos,
                secondRounds + other.secondRounds);
    }

    ResourceUsage minus(ResourceUsage other) {
        return plus(new ResourceUsage(-other.clientCpuNanos, -other.serverCpuNanos, -other.secondRounds));
    }
}
