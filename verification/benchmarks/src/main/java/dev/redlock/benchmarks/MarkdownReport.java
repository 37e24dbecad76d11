package dev.redlock.benchmarks;

import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats medians and ranges over runs as Markdown tables. */
final class MarkdownReport {
    private static final List<String> COMPARISON_COLUMNS =
            List.of("Metric", "Compared with", "Median", "Range", "Target", "Status");

    private MarkdownReport() {}

    static String formatTables(List<BenchmarkSummary> summaries) {
        return formatComparisons(summaries) + "\n" + formatCases(summaries);
    }

    static String formatComparisons(List<BenchmarkSummary> summaries) {
        StringBuilder table = createTable(List.of("Benchmark", "Case"), COMPARISON_COLUMNS);
        for (BenchmarkSummary summary : summaries) {
            for (List<ComparisonResult> runs : summary.groupComparisons()) {
                table.append(formatRow(
                        List.of(formatName(summary), runs.getFirst().subject()), formatComparisonCells(runs)));
            }
        }
        return table.toString();
    }

    /** Formats the headline comparisons, followed by a line for each benchmark that failed. */
    static String formatHeadlines(List<BenchmarkSummary> summaries) {
        StringBuilder table = createTable(List.of("Case", "Cycles/s"), COMPARISON_COLUMNS);
        StringBuilder failures = new StringBuilder();
        for (BenchmarkSummary summary : summaries) {
            if (summary.runs().contains(BenchmarkResult.FAILED)) {
                failures.append("\nThe benchmark ").append(formatName(summary)).append(" failed.\n");
            }
            for (List<ComparisonResult> runs : summary.groupComparisons()) {
                if (runs.getFirst().headline()) {
                    String subject = runs.getFirst().subject();
                    table.append(formatRow(
                            List.of(subject, formatThroughput(summary, subject)), formatComparisonCells(runs)));
                }
            }
        }
        return table.append(failures).toString();
    }

    private static String formatCases(List<BenchmarkSummary> summaries) {
        StringBuilder table = createTable(
                List.of("Benchmark", "Case"),
                List.of(
                        "Cycles/s",
                        "Range",
                        "p50",
                        "p99",
                        "Maximum wait",
                        "Client CPU",
                        "Server CPU",
                        "Client shares"));
        for (BenchmarkSummary summary : summaries) {
            summary.groupCases().forEach(runs -> table.append(formatCaseRow(summary, runs)));
        }
        return table.toString();
    }

    private static String formatThroughput(BenchmarkSummary summary, String caseLabel) {
        List<CaseResult> caseRuns = summary.groupCases().stream()
                .filter(runs -> runs.getFirst().benchmarkCase().getLabel().equals(caseLabel))
                .findFirst()
                .orElseThrow();
        return Unit.COUNT.format(BenchmarkSummary.summarizeThroughput(caseRuns).median());
    }

    private static List<String> formatComparisonCells(List<ComparisonResult> runs) {
        ComparisonResult first = runs.getFirst();
        Statistics values = Statistics.of(runs.stream().mapToDouble(ComparisonResult::value));
        return List.of(
                first.metric(),
                // The fastest peer can differ between runs.
                runs.stream().map(ComparisonResult::reference).distinct().collect(Collectors.joining(" or ")),
                first.unit().format(values.median()),
                runs.size() == 1 ? "" : formatRange(first.unit(), values.minimum(), values.maximum()),
                first.target().formatBound(first.unit()),
                first.target().formatStatus(values.median()));
    }

    private static String formatCaseRow(BenchmarkSummary summary, List<CaseResult> runs) {
        BenchmarkCase benchmarkCase = runs.getFirst().benchmarkCase();
        List<IterationResult> totals =
                runs.stream().map(CaseResult::sumIterations).toList();
        Statistics throughput = BenchmarkSummary.summarizeThroughput(runs);
        String pingSuffix = benchmarkCase.network().delayMillis == 0
                ? ""
                : " (PING " + formatMedian(Unit.MILLIS, totals, total -> (double) total.roundTripNanos()) + ")";
        String shares = benchmarkCase.workload().clientCount() == 1
                ? ""
                : formatRange(
                        Unit.PERCENT,
                        summarizeRuns(totals, IterationResult::getMinShare).minimum(),
                        summarizeRuns(totals, IterationResult::getMaxShare).maximum());
        return formatRow(
                List.of(formatName(summary), benchmarkCase.getLabel() + pingSuffix),
                List.of(
                        Unit.COUNT.format(throughput.median()),
                        runs.size() == 1 ? "" : formatRange(Unit.COUNT, throughput.minimum(), throughput.maximum()),
                        formatMedian(Unit.MILLIS, totals, total ->
                                (double) total.cycleNanos().getValueAtPercentile(50)),
                        formatMedian(Unit.MILLIS, totals, total ->
                                (double) total.cycleNanos().getValueAtPercentile(99)),
                        Unit.MILLIS.format(summarizeRuns(totals, total -> (double) total.maxWaitNanos())
                                .maximum()),
                        formatMedian(
                                Unit.MICROS,
                                totals,
                                total -> total.divideByCycles(total.usage().clientCpuNanos())),
                        formatMedian(
                                Unit.MICROS,
                                totals,
                                total -> total.divideByCycles(total.usage().serverCpuNanos())),
                        shares));
    }

    private static Statistics summarizeRuns(List<IterationResult> totals, ToDoubleFunction<IterationResult> getValue) {
        return Statistics.of(totals.stream().mapToDouble(getValue));
    }

    private static String formatMedian(
            Unit unit, List<IterationResult> totals, ToDoubleFunction<IterationResult> getValue) {
        return unit.format(summarizeRuns(totals, getValue).median());
    }

    private static String formatName(BenchmarkSummary summary) {
        return "`" + summary.name() + "`";
    }

    private static String formatRange(Unit unit, double minimum, double maximum) {
        return unit.format(minimum) + "–" + unit.format(maximum);
    }

    private static StringBuilder createTable(List<String> keyColumns, List<String> valueColumns) {
        return new StringBuilder(formatRow(keyColumns, valueColumns))
                .append("|---".repeat(keyColumns.size() + valueColumns.size()))
                .append("|\n");
    }

    private static String formatRow(List<String> keyCells, List<String> valueCells) {
        return Stream.concat(keyCells.stream(), valueCells.stream()).collect(Collectors.joining(" | ", "| ", " |\n"));
    }
}
