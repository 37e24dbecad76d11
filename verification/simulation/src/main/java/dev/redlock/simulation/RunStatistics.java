package dev.redlock.simulation;

import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What one or more runs have covered, and which violations were exempt. */
final class RunStatistics {

    /** Counts by name: faults, kinds of lease, and kinds of run. */
    final SortedMap<String, Long> coverage = new TreeMap<>();

    /** Counts by limitation and invariant. */
    final SortedMap<String, Long> exemptions = new TreeMap<>();

    private final SortedMap<String, Long> maxima = new TreeMap<>();
    long runCount;
    long exemptRunCount;
    long leaseCount;
    long faultRunLeaseCount;
    long lostLeaseCount;

    void addCoverage(String name) {
        coverage.merge(name, 1L, Long::sum);
    }

    void addCoverage(String category, Enum<?> value) {
        addCoverage(category + " " + value.name().toLowerCase(Locale.ROOT).replace('_', ' '));
    }

    void addMaximum(String name, long value) {
        maxima.merge(name, value, Math::max);
    }

    void addLease(AcquireSpec spec) {
        leaseCount++;
        addCoverage(spec.shared() ? "lease shared" : "lease exclusive");
        if (spec.fair()) {
            addCoverage("lease fair");
        }
        if (spec.keys().size() > 1) {
            addCoverage("lease on several keys");
        }
        if (spec.holdAtLeastNanos() > 0) {
            addCoverage("lease holdAtLeast");
        }
        if (spec.holdAtMostNanos() > 0) {
            addCoverage("lease holdAtMost");
        }
    }

    void addExemption(KnownLimitation limitation, String invariant) {
        exemptRunCount = 1;
        exemptions.merge(limitation + ", " + invariant, 1L, Long::sum);
    }

    void addRun(RunStatistics run) {
        runCount++;
        exemptRunCount += run.exemptRunCount;
        leaseCount += run.leaseCount;
        faultRunLeaseCount += run.faultRunLeaseCount;
        lostLeaseCount += run.lostLeaseCount;
        run.maxima.forEach(this::addMaximum);
        run.coverage.forEach((name, count) -> coverage.merge(name, count, Long::sum));
        run.exemptions.forEach((name, count) -> exemptions.merge(name, count, Long::sum));
    }

    @Override
    public String toString() {
        return formatRow("runs", runCount)
                + formatRow("leases", leaseCount)
                + formatRow("leases in runs with faults", faultRunLeaseCount)
                + formatRow("leases lost before their close", lostLeaseCount)
                + "Maxima:\n"
                + formatRows(maxima)
                + "Coverage:\n"
                + formatRows(coverage)
                + "Exempt by a known limitation:\n"
                + formatRow("runs", exemptRunCount)
                + formatRows(exemptions);
    }

    private static String formatRows(Map<String, Long> values) {
        return values.entrySet().stream()
                .map(entry -> formatRow(entry.getKey(), entry.getValue()))
                .collect(Collectors.joining());
    }

    private static String formatRow(String name, long value) {
        return String.format(Locale.ROOT, "%,12d  %s\n", value, name);
    }
}
