package dev.redlock.chaos.history;

import dev.redlock.chaos.history.Event.Tag;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A recorded run. Each worker's events are in order, and so are the register's; workers interleave in any way. */
public final class History {
    final String title;
    final long startNanos;
    final long leaseNanos;
    final long recoveryLimitNanos;
    final Map<String, Attempt> attempts = new HashMap<>();

    /** For each key, its attempts in request order. */
    final SortedMap<String, List<Attempt>> requestsByKey = new TreeMap<>();

    /** For each key, its granted attempts in grant order. */
    final SortedMap<String, List<Attempt>> leasesByKey = new TreeMap<>();

    long endNanos;

    private final Map<Tag, List<Event>> events = new EnumMap<>(Tag.class);

    History(Iterator<Event> source) {
        Event first = source.next();
        if (first.tag() != Tag.START || first.getNumber(0) != Event.FORMAT) {
            throw new IllegalArgumentException("Not a history of format " + Event.FORMAT + ": " + first.format());
        }
        startNanos = first.timeNanos();
        endNanos = startNanos;
        title = first.getText(1);
        leaseNanos = first.getNumber(2);
        recoveryLimitNanos = first.getNumber(3);
        source.forEachRemaining(this::add);
        requestsByKey.forEach((key, all) -> {
            all.sort(Comparator.comparingLong(attempt -> attempt.requestedAtNanos));
            leasesByKey.put(
                    key,
                    all.stream()
                            .filter(Attempt::isGranted)
                            .sorted(Comparator.comparingLong(attempt -> attempt.grantedAtNanos))
                            .toList());
        });
    }

    public static History read(Path file) throws IOException {
        try (Stream<String> lines = Files.lines(file)) {
            return new History(lines.map(Event::parse).iterator());
        }
    }

    List<Event> getEvents(Tag tag) {
        return events.getOrDefault(tag, List.of());
    }

    /** The time of the first such event from this time on, or else the end of the run. */
    long findNextEventTime(Tag tag, long timeNanos) {
        return getEvents(tag).stream()
                .mapToLong(Event::timeNanos)
                .filter(at -> at >= timeNanos)
                .findFirst()
                .orElse(endNanos);
    }

    Attempt getAttempt(Event event) {
        return Objects.requireNonNull(attempts.get(event.getText(0)), () -> "No REQUEST before " + event.format());
    }

    private void add(Event event) {
        endNanos = Math.max(endNanos, event.timeNanos());
        switch (event.tag()) {
            case REQUEST -> {
                Attempt attempt = new Attempt(event);
                attempts.put(attempt.name, attempt);
                attempt.keys.forEach(key -> requestsByKey
                        .computeIfAbsent(key, k -> new ArrayList<>())
                        .add(attempt));
            }
            case VALID -> {
                Attempt attempt = getAttempt(event);
                attempt.grantedAtNanos = Math.min(attempt.grantedAtNanos, event.timeNanos());
                attempt.token = event.getNumber(1);
                attempt.promisedUntilNanos = Math.max(attempt.promisedUntilNanos, event.getNumber(2));
            }
            case FAILED -> getAttempt(event).failedAtNanos = event.timeNanos();
            case RELEASE -> getAttempt(event).releasedAtNanos = event.timeNanos();
            default ->
                events.computeIfAbsent(event.tag(), tag -> new ArrayList<>()).add(event);
        }
    }
}
