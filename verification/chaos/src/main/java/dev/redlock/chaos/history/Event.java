package dev.redlock.chaos.history;

import java.util.List;
import java.util.stream.Stream;

/**
 * One line of a history, with tabs between its fields.
 *
 * @param timeNanos {@link System#nanoTime()}, which all processes of one machine share
 */
public record Event(long timeNanos, Tag tag, List<String> fields) {
    public static final int FORMAT = 2;

    /** Each tag's comment lists its fields. An attempt is named {@code client/anything}. */
    public enum Tag {
        /** Format, title, lease in nanoseconds, longest allowed recovery in nanoseconds. */
        START,
        /** Attempt, kind, keys with commas. Written before the call. */
        REQUEST,
        /** Attempt, reason. */
        FAILED,
        /** Attempt, token or 0, the time until which the lease now promises to be valid. */
        VALID,
        /** Attempt. Written before the lease is closed. */
        RELEASE,
        /** Attempt, key, token, value. The register stored the value. */
        WROTE,
        /** Attempt, key, token. The register has seen a higher token. */
        REFUSED,
        /** Subject, name. It lasts until the next {@link #HEALED}. */
        FAULT,
        /** The time at which it was complete. Servers' wall clocks, which measure holdAtLeast, jump forward. */
        FORWARD_CLOCK_STEP,
        /** All faults have ended. */
        HEALED,
        /** Since the healing, every key has been granted and every client served. */
        STABLE,
        /** Subject, text. A failure that no fault can cause. */
        ERROR,
        STOP
    }

    public static Event at(long timeNanos, Tag tag, Object... fields) {
        return new Event(
                timeNanos,
                tag,
                Stream.of(fields)
                        .map(field -> field.toString()
                                .replace('\t', ' ')
                                .replace('\n', ' ')
                                .replace('\r', ' '))
                        .toList());
    }

    public static Event now(Tag tag, Object... fields) {
        return at(System.nanoTime(), tag, fields);
    }

    public static Event parse(String line) {
        List<String> parts = List.of(line.split("\t", -1));
        return new Event(Long.parseLong(parts.get(0)), Tag.valueOf(parts.get(1)), parts.subList(2, parts.size()));
    }

    public String format() {
        return timeNanos + "\t" + tag + (fields.isEmpty() ? "" : "\t") + String.join("\t", fields);
    }

    public String getText(int index) {
        return fields.get(index);
    }

    public long getNumber(int index) {
        return Long.parseLong(fields.get(index));
    }
}
