package dev.redlock.benchmarks;

import java.util.List;

/** The result of one run of a benchmark. Both lists have the same order in every run. */
record BenchmarkResult(List<ComparisonResult> comparisons, List<CaseResult> cases) {
    static final BenchmarkResult FAILED = new BenchmarkResult(
            List.of(new ComparisonResult("", "the benchmark failed", "", Double.NaN, Unit.COUNT, Target.atMost(0))),
            List.of());
}
