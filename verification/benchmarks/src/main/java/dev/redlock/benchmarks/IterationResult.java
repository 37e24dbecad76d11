package dev.redlock.benchmarks;

import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;
import org.HdrHistogram.AbstractHistogram;

/**
 * The measurements of one iteration, or the sum of several.
 *
 * @param heldNanos the total time inside the body
 * @param roundTripNanos the PING time through a delaying proxy before the iteration; 0 without a proxy
 */
record IterationResult(
        long durationNanos,
        List<Long> cyclesByClient,
        AbstractHistogram cycleNanos,
        long maxWaitNanos,
        long heldNanos,
        ResourceUsage usage,
        long roundTripNanos) {

    long getCycleCount() {
        return summarizeClients().getSum();
    }

    /** Returns cycles per second. */
    double getThroughput() {
        return 1e9 / divideByCycles(durationNanos);
    }

    double divideByCycles(long total) {
        return (double) total / getCycleCount();
    }

    /** Returns the sum for the client and the servers. */
    double getCpuNanosPerCycle() {
        return divideByCycles(usage.clientCpuNanos() + usage.serverCpuNanos());
    }

    double getMinShare() {
        return divideByCycles(summarizeClients().getMin());
    }

    double getMaxShare() {
        return divideByCycles(summarizeClients().getMax());
    }

    /** Returns the largest relative deviation from an equal share: 0.2 if one of four clients has 20% or 30%. */
    double getShareDeviation() {
        return Math.max(1 - getMinShare() * cyclesByClient.size(), getMaxShare() * cyclesByClient.size() - 1);
    }

    long countStarvedClients() {
        return cyclesByClient.stream().filter(cycleCount -> cycleCount == 0).count();
    }

    IterationResult plus(IterationResult other) {
        AbstractHistogram mergedCycleNanos = cycleNanos.copy();
        mergedCycleNanos.add(other.cycleNanos);
        return new IterationResult(
                durationNanos + other.durationNanos,
                IntStream.range(0, cyclesByClient.size())
                        .mapToObj(i -> cyclesByClient.get(i) + other.cyclesByClient.get(i))
                        .toList(),
                mergedCycleNanos,
                Math.max(maxWaitNanos, other.maxWaitNanos),
                heldNanos + other.heldNanos,
                usage.plus(other.usage),
                other.roundTripNanos);
    }

    private LongSummaryStatistics summarizeClients() {
        return cyclesByClient.stream().mapToLong(Long::longValue).summaryStatistics();
    }
}
