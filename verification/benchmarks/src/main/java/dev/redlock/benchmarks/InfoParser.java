package dev.redlock.benchmarks;

/** Parses text with a {@code name: value} on each line, such as Redis's INFO. */
final class InfoParser {
    private InfoParser() {}

    /** Returns the first value of the field {@code name}, or an empty string. */
    static String getField(String text, String name) {
        return text.lines()
                .map(line -> line.split(":", 2))
                .filter(parts -> parts.length == 2 && parts[0].strip().equals(name))
                .map(parts -> parts[1].strip())
                .findFirst()
                .orElse("");
    }
}
