package dev.redlock.benchmarks;

/**
 * The value of one metric in one run.
 *
 * @param reference the label of the case that the value is relative to, or an empty string
 * @param headline whether the headline table includes it
 */
record ComparisonResult(
        String subject, String metric, String reference, double value, Unit unit, Target target, boolean headline) {

    ComparisonResult(String subject, String metric, String reference, double value, Unit unit, Target target) {
        this(subject, metric, reference, value, unit, target, false);
    }
}
