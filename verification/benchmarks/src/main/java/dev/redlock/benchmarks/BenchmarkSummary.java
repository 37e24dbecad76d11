package dev.redlock.benchmarks;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The results of all runs of one benchmark. */
record BenchmarkSummary(String name, List<BenchmarkResult> runs) {

    /** One failed run discards the results of the others. */
    BenchmarkSummary {
        runs = runs.contains(BenchmarkResult.FAILED) ? List.of(BenchmarkResult.FAILED) : List.copyOf(runs);
    }

    /** Returns, for each comparison, its result in every run. */
    List<List<ComparisonResult>> groupComparisons() {
        return groupByIndex(BenchmarkResult::comparisons);
    }

    /** Returns, for each case, its result in every run. */
    List<List<CaseResult>> groupCases() {
        return groupByIndex(BenchmarkResult::cases);
    }

    static Statistics summarizeThroughput(List<CaseResult> caseRuns) {
        return Statistics.of(caseRuns.stream().mapToDouble(CaseResult::getThroughput));
    }

    private <T> List<List<T>> groupByIndex(Function<BenchmarkResult, List<T>> getItems) {
        return IntStream.range(0, getItems.apply(runs.getFirst()).size())
                .mapToObj(index ->
                        runs.stream().map(run -> getItems.apply(run).get(index)).toList())
                .toList();
    }
}
