package dev.redlock.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private static final Path DOCS_DIRECTORY = Path.of("../../docs");
    private static final BenchmarkCase SUBJECT = TargetSuite.MANY_THREADS;
    private static final BenchmarkCase SLOW = SUBJECT.withNodeCount(7);
    private static final BenchmarkCase FAST = SUBJECT.withNodeCount(1);

    @Test
    void comparesEachIterationWithTheFastestReference() {
        Map<BenchmarkCase, CaseResult> results = Map.of(
                SUBJECT,
                createResult(SUBJECT, 100, 300, 900),
                SLOW,
                createResult(SLOW, 1, 1, 1),
                FAST,
                createResult(FAST, 50, 200, 100));

        ComparisonResult result = Comparison.compareThroughput(SUBJECT, Target.atLeast(3), SLOW, FAST)
                .evaluate(results);

        assertThat(MarkdownReport.formatComparisons(createSummaries(new BenchmarkResult(List.of(result), List.of()))))
                .contains("| Redlock API, 1 node, 64 threads (fastest of 2) | 2x |  | ≥ 3x | **missed** |");
    }

    @Test
    void nonFiniteValueMissesItsTarget() {
        assertThat(Target.atMost(1).formatStatus(1)).isEqualTo("met");
        assertThat(Target.atMost(1).formatStatus(Double.NaN)).isEqualTo("**missed**");
        assertThat(Target.atLeast(1).formatStatus(Double.POSITIVE_INFINITY)).isEqualTo("**missed**");
    }

    @Test
    void shareDeviationIsTheMaximumOverClients() {
        assertThat(createIteration(20L, 25L, 27L, 28L).getShareDeviation()).isCloseTo(0.2, within(1e-9));
        assertThat(createIteration(100L, 0L, 0L, 0L).getShareDeviation()).isCloseTo(3, within(1e-9));
    }

    @Test
    void resultsPageHasASectionForEachSuite() throws Exception {
        String page = Files.readString(DOCS_DIRECTORY.resolve("benchmark-results.md"));

        for (String suiteName : List.of("targets", "scalability", "stores")) {
            page = DocumentationWriter.replaceSection(page, suiteName, "first\n");
        }

        assertThat(DocumentationWriter.replaceSection(page, "targets", "second\n"))
                .contains(
                        "begin -->\nsecond\n<!-- targets:end",
                        "begin -->\nfirst\n<!-- scalability:end",
                        "begin -->\nfirst\n<!-- stores:end");
        assertThatThrownBy(() -> DocumentationWriter.replaceSection("text", "stores", ""))
                .hasMessageContaining("markers");
    }

    @Test
    void publishesTheMedianAndRangeOfTheRuns(@TempDir Path outputDirectory) throws Exception {
        for (String fileName : List.of("performance.md", "benchmark-results.md")) {
            Files.copy(DOCS_DIRECTORY.resolve(fileName), outputDirectory.resolve(fileName));
        }

        new DocumentationWriter(outputDirectory)
                .writeSuite("targets", "caption", createSummaries(createRun(900), createRun(100), createRun(200)));

        String comparisonCells = "| 2x | 1x–9x | ≥ 3x | **missed** |";
        assertThat(Files.readString(outputDirectory.resolve("performance.md")))
                .contains("64 threads | 200 | throughput |", comparisonCells);
        assertThat(Files.readString(outputDirectory.resolve("benchmark-results.md")))
                .contains("| 200 | 100–900 |", comparisonCells);
        assertThat(Files.readString(outputDirectory.resolve("benchmark-results.svg")))
                .contains(">200<")
                .doesNotContain(">900<");
    }

    @Test
    void oneFailedRunFailsTheBenchmark() {
        List<BenchmarkSummary> summaries = createSummaries(createRun(900), createRun(900), BenchmarkResult.FAILED);

        assertThat(MarkdownReport.formatTables(summaries))
                .contains("the benchmark failed")
                .doesNotContain("9x");
        assertThat(MarkdownReport.formatHeadlines(summaries))
                .contains("`example` failed")
                .doesNotContain("9x");
    }

    private static List<BenchmarkSummary> createSummaries(BenchmarkResult... runs) {
        return List.of(new BenchmarkSummary("example", List.of(runs)));
    }

    /** Creates a run in which the reference completes 100 cycles. */
    private static BenchmarkResult createRun(long cycleCount) {
        CaseResult subject = createResult(SUBJECT, cycleCount);
        CaseResult reference = createResult(FAST, 100);
        ComparisonResult comparison = Comparison.compareThroughput(SUBJECT, Target.atLeast(3), FAST)
                .asHeadline()
                .evaluate(Map.of(SUBJECT, subject, FAST, reference));
        return new BenchmarkResult(List.of(comparison), List.of(subject, reference));
    }

    private static CaseResult createResult(BenchmarkCase benchmarkCase, long... cycleCounts) {
        return new CaseResult(
                benchmarkCase,
                LongStream.of(cycleCounts).mapToObj(ReportTest::createIteration).toList());
    }

    private static IterationResult createIteration(Long... cyclesByClient) {
        return new IterationResult(
                1_000_000_000, List.of(cyclesByClient), new Histogram(1), 0, 0, new ResourceUsage(0, 0, 0), 0);
    }
}
