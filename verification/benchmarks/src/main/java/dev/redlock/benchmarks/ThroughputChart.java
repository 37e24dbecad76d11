package dev.redlock.benchmarks;

import java.util.List;

/** Renders the median throughput as an SVG bar chart, with a separate scale for each benchmark. */
final class ThroughputChart {
    private static final int WIDTH = 1100;
    private static final int BAR_X = 640;
    private static final int MAX_BAR_WIDTH = 390;
    private static final int LINE_HEIGHT = 19;

    private ThroughputChart() {}

    static String renderSvg(List<BenchmarkSummary> summaries) {
        StringBuilder body = new StringBuilder();
        int y = 40;
        for (BenchmarkSummary summary : summaries) {
            List<List<CaseResult>> cases = summary.groupCases();
            if (cases.size() < 2) {
                continue;
            }
            double maxThroughput = cases.stream()
                    .mapToDouble(
                            runs -> BenchmarkSummary.summarizeThroughput(runs).median())
                    .max()
                    .orElseThrow();
            body.append("<path d='M12 %dH%d' stroke='#ddd'/><text x='12' y='%d' font-weight='bold'>%s</text>\n"
                    .formatted(y, WIDTH - 12, y + 18, summary.name()));
            y += 6;
            for (List<CaseResult> runs : cases) {
                BenchmarkCase benchmarkCase = runs.getFirst().benchmarkCase();
                double throughput = BenchmarkSummary.summarizeThroughput(runs).median();
                long barWidth = Math.max(1, Math.round(MAX_BAR_WIDTH * throughput / maxThroughput));
                String colour = benchmarkCase.implementation().redlock() ? "#c6302b" : "#8b949e";
                body.append("<text x='%d' y='%d' text-anchor='end'>%s</text>"
                                .formatted(BAR_X - 8, y + 12, benchmarkCase.getLabel()))
                        .append("<rect x='%d' y='%d' width='%d' height='15' fill='%s'/>"
                                .formatted(BAR_X, y, barWidth, colour))
                        .append("<text x='%d' y='%d'>%s</text>\n"
                                .formatted(BAR_X + barWidth + 6, y + 12, Unit.COUNT.format(throughput)));
                y += LINE_HEIGHT;
            }
            y += 2;
        }
        return """
                <svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' font-size='12'>
                <rect width='100%%' height='100%%' fill='white'/>
                <text x='12' y='26' font-size='15'>Median cycles per second. Each benchmark has its own scale.</text>
                %s</svg>
                """.formatted(WIDTH, y + 10, body);
    }
}
