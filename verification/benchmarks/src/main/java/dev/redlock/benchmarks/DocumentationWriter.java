package dev.redlock.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Writes the results of a suite into the generated sections of the documentation. */
record DocumentationWriter(Path docsDirectory) {
    static final String MAIN_SUITE = "targets";

    /** Replaces the sections of {@code suiteName}. The {@code caption} states the command and the hardware. */
    void writeSuite(String suiteName, String caption, List<BenchmarkSummary> summaries) throws IOException {
        String introduction = caption + "\n\n";
        if (suiteName.equals(MAIN_SUITE)) {
            writeSection("performance.md", "headline", introduction + MarkdownReport.formatHeadlines(summaries));
            Files.writeString(docsDirectory.resolve("benchmark-results.svg"), ThroughputChart.renderSvg(summaries));
            introduction += "![Median cycles per second in each benchmark](benchmark-results.svg)\n\n";
        }
        writeSection("benchmark-results.md", suiteName, introduction + MarkdownReport.formatTables(summaries));
    }

    /** Replaces the text between the begin and end markers of {@code sectionName}. */
    static String replaceSection(String page, String sectionName, String text) {
        String beginMarker = "<!-- " + sectionName + ":begin -->\n";
        int beginIndex = page.indexOf(beginMarker);
        int endIndex = page.indexOf("<!-- " + sectionName + ":end -->");
        if (beginIndex < 0 || endIndex < beginIndex) {
            throw new IllegalStateException(
                    "The page lacks the markers " + sectionName + ":begin and " + sectionName + ":end");
        }
        return page.substring(0, beginIndex) + beginMarker + text + page.substring(endIndex);
    }

    private void writeSection(String fileName, String sectionName, String text) throws IOException {
        Path file = docsDirectory.resolve(fileName);
        Files.writeString(file, replaceSection(Files.readString(file), sectionName, text));
    }
}
