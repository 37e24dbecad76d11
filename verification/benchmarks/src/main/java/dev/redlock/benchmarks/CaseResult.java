package dev.redlock.benchmarks;

import java.util.List;

/** The iterations of one case in one run. */
record CaseResult(BenchmarkCase benchmarkCase, List<IterationResult> iterations) {

    /** Returns the cycles per second of the median iteration. */
    double getThroughput() {
        return Statistics.computeMedian(iterations.stream().mapToDouble(IterationResult::getThroughput));
    }

    IterationResult sumIterations() {
        return iterations.stream().reduce(IterationResult::plus).orElseThrow();
    }
}
