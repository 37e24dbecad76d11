package dev.redlock.chaos.history;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.redlock.chaos.history.Event.Tag;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What the checker found, and how much it checked.
 *
 * @param recoveryTimesNanos the wait of the slowest key after each fault round
 * @param orderedPairCount pairs of requests far enough apart for their order to be checked
 */
public record CheckResult(
        History history, List<Violation> violations, List<Long> recoveryTimesNanos, long orderedPairCount) {
    private static final int MAX_LISTED_VIOLATIONS = 20;

    public Map<LockVariant, Long> countLeases() {
        return countBy(streamGrantedAttempts(), lease -> lease.variant);
    }

    public Map<String, Long> countFaults() {
        // A fault has one line for each of its targets, all with one time.
        Stream<Map.Entry<Long, String>> faults = history.getEvents(Tag.FAULT).stream()
                .map(fault -> Map.entry(fault.timeNanos(), fault.getText(1)))
                .distinct();
        return countBy(faults, Map.Entry::getValue);
    }

    public String formatSummary() {
        StringBuilder text = new StringBuilder();
        text.append("%s, %s\n".formatted(history.title, formatOffset(history.endNanos)));
        text.append("Leases: %d %s\n".formatted(streamGrantedAttempts().count(), countLeases()));
        text.append("Faults: %d %s\n"
                .formatted(countFaults().values().stream().mapToLong(n -> n).sum(), countFaults()));
        text.append("Register: %d writes stored, %d stale requests refused\n"
                .formatted(
                        history.getEvents(Tag.WROTE).size(),
                        history.getEvents(Tag.REFUSED).size()));
        text.append("Pairs of waiters checked for order: %d\n".formatted(orderedPairCount));
        if (!recoveryTimesNanos.isEmpty()) {
            List<Long> sorted = recoveryTimesNanos.stream().sorted().toList();
            text.append("Recovery of the slowest key, over %d fault rounds: median %s, longest %s\n"
                    .formatted(
                            sorted.size(),
                            formatMillis(sorted.get(sorted.size() / 2)),
                            formatMillis(sorted.getLast())));
        }
        text.append("Violations: %s\n"
                .formatted(violations.isEmpty() ? "none" : countBy(violations.stream(), Violation::rule)));
        violations.stream()
                .limit(MAX_LISTED_VIOLATIONS)
                .forEach(violation -> text.append("  " + formatViolation(violation) + "\n"));
        return text.toString();
    }

    String formatViolation(Violation violation) {
        return "%s %s on %s: %s"
                .formatted(
                        formatOffset(violation.timeNanos()), violation.rule(), violation.subject(), violation.detail());
    }

    static String formatMillis(long nanos) {
        return String.format(Locale.ROOT, "%.1f ms", nanos / 1e6);
    }

    private String formatOffset(long timeNanos) {
        return String.format(Locale.ROOT, "%.3f s", (timeNanos - history.startNanos) / 1e9);
    }

    private Stream<Attempt> streamGrantedAttempts() {
        return history.attempts.values().stream().filter(Attempt::isGranted);
    }

    private static <T, K> Map<K, Long> countBy(Stream<T> items, Function<T, K> group) {
        return items.collect(groupingBy(group, TreeMap::new, counting()));
    }
}
