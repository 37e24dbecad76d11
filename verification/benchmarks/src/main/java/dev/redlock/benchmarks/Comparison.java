package dev.redlock.benchmarks;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * A metric of one case, with its target.
 *
 * @param references the subject is compared with the fastest of these; empty for an absolute metric
 * @param formula computes the value from the results of the subject and of the reference
 */
record Comparison(
        BenchmarkCase subject,
        List<BenchmarkCase> references,
        String metric,
        Unit unit,
        Target target,
        ToDoubleBiFunction<CaseResult, CaseResult> formula,
        boolean headline) {

    static Comparison compareThroughput(BenchmarkCase subject, Target target, BenchmarkCase... references) {
        return new Comparison(
                subject,
                List.of(references),
                "throughput",
                Unit.RATIO,
                target,
                (a, b) -> computeMedianRatio(a, b, IterationResult::getThroughput),
                false);
    }

    /** Compares CPU time per unit of work. A cycle of the subject does {@code workRatio} times the reference's work. */
    static Comparison compareCpuTime(
            BenchmarkCase subject, String metric, double workRatio, Target target, BenchmarkCase reference) {
        return new Comparison(
                subject,
                List.of(reference),
                metric,
                Unit.RATIO,
                target,
                (a, b) -> computeMedianRatio(a, b, IterationResult::getCpuNanosPerCycle) / workRatio,
                false);
    }

    static Comparison compareMaxWait(BenchmarkCase subject, Target target, BenchmarkCase... references) {
        return new Comparison(
                subject,
                List.of(references),
                "maximum wait",
                Unit.RATIO,
                target,
                (a, b) -> (double) a.sumIterations().maxWaitNanos()
                        / b.sumIterations().maxWaitNanos(),
                false);
    }

    static Comparison measureShareDeviation(BenchmarkCase subject, Target target) {
        return of(
                subject,
                "maximum deviation from an equal share",
                Unit.PERCENT,
                target,
                IterationResult::getShareDeviation);
    }

    /** Creates an absolute metric over the sum of the subject's iterations. */
    static Comparison of(
            BenchmarkCase subject,
            String metric,
            Unit unit,
            Target target,
            ToDoubleFunction<IterationResult> getValue) {
        return new Comparison(
                subject, List.of(), metric, unit, target, (a, _) -> getValue.applyAsDouble(a.sumIterations()), false);
    }

    Comparison asHeadline() {
        return new Comparison(subject, references, metric, unit, target, formula, true);
    }

    ComparisonResult evaluate(Map<BenchmarkCase, CaseResult> results) {
        CaseResult subjectResult = Objects.requireNonNull(results.get(subject));
        CaseResult referenceResult = references.stream()
                .map(results::get)
                .max(Comparator.comparingDouble(CaseResult::getThroughput))
                .orElse(subjectResult);
        String referenceLabel =
                references.isEmpty() ? "" : referenceResult.benchmarkCase().getLabel();
        if (references.size() > 1) {
            referenceLabel += " (fastest of " + references.size() + ")";
        }
        double value = formula.applyAsDouble(subjectResult, referenceResult);
        return new ComparisonResult(subject.getLabel(), metric, referenceLabel, value, unit, target, headline);
    }

    /** Pairs iterations by index: they are adjacent in time, so a change in machine load affects both. */
    private static double computeMedianRatio(
            CaseResult numerator, CaseResult denominator, ToDoubleFunction<IterationResult> getValue) {
        return Statistics.computeMedian(IntStream.range(
                        0, numerator.iterations().size())
                .mapToDouble(i -> getValue.applyAsDouble(numerator.iterations().get(i))
                        / getValue.applyAsDouble(denominator.iterations().get(i))));
    }
}
