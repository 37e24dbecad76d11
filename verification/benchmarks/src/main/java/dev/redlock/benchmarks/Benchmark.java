package dev.redlock.benchmarks;

import java.util.List;

/** A named measurement. */
record Benchmark(String name, Measurement measurement) {

    interface Measurement {
        BenchmarkResult run(BenchmarkRunner runner) throws Exception;
    }

    /** Creates a benchmark that interleaves the cases of {@code comparisons}. */
    static Benchmark of(String name, Comparison... comparisons) {
        return new Benchmark(name, runner -> runner.runComparisons(List.of(comparisons)));
    }
}
