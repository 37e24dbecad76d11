package dev.redlock.benchmarks;

/** The range of values that meet a performance target. */
record Target(double minimum, double maximum) {
    static final Target NONE = new Target(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

    static Target atLeast(double minimum) {
        return new Target(minimum, Double.POSITIVE_INFINITY);
    }

    static Target atMost(double maximum) {
        return new Target(Double.NEGATIVE_INFINITY, maximum);
    }

    String formatBound(Unit unit) {
        if (equals(NONE)) {
            return "";
        }
        return Double.isFinite(minimum) ? "≥ " + unit.format(minimum) : "≤ " + unit.format(maximum);
    }

    String formatStatus(double value) {
        if (equals(NONE)) {
            return "";
        }
        return Double.isFinite(value) && value >= minimum && value <= maximum ? "met" : "**missed**";
    }
}
