package dev.redlock.benchmarks;

import java.util.stream.DoubleStream;

/** The median and the range of a sample. */
record Statistics(double median, double minimum, double maximum) {

    static Statistics of(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        double median = (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
        return new Statistics(median, sorted[0], sorted[sorted.length - 1]);
    }

    static double computeMedian(DoubleStream values) {
        return of(values).median();
    }
}
