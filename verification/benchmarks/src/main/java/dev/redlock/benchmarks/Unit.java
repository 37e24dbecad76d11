package dev.redlock.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.NumberFormat;
import java.util.Locale;

/** Formats values to three significant digits. Time values are passed in nanoseconds. */
enum Unit {
    COUNT(1, ""),
    RATIO(1, "x"),
    PERCENT(100, "%"),
    MICROS(1e-3, " µs"),
    MILLIS(1e-6, " ms");

    private final double scale;
    private final String suffix;

    Unit(double scale, String suffix) {
        this.scale = scale;
        this.suffix = suffix;
    }

    String format(double value) {
        if (!Double.isFinite(value)) {
            return "n/a";
        }
        NumberFormat format = NumberFormat.getInstance(Locale.US);
        format.setMaximumFractionDigits(4);
        return format.format(BigDecimal.valueOf(value * scale).round(new MathContext(3))) + suffix;
    }
}
