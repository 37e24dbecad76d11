package dev.redlock.internal.client;

import dev.redlock.spi.support.ReservedKey;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Validates and formats keys. The limits are the same for every store. */
final class LockKeys {
    private static final int MAX_KEY_BYTES = 1024;
    private static final int MAX_KEY_COUNT = 1000;

    private LockKeys() {}

    static String checkKey(@Nullable String key) {
        if (key == null || key.isBlank()) {
            throw new IllegalArgumentException(
                    "A lock key must not be null or blank. Use a name for what it guards, such as order:7.");
        }
        // A char takes at most three bytes, so short keys need no encoding.
        if (key.length() > MAX_KEY_BYTES
                || (key.length() > MAX_KEY_BYTES / 3 && key.getBytes(StandardCharsets.UTF_8).length > MAX_KEY_BYTES)) {
            throw new IllegalArgumentException("A lock key may have at most 1,024 bytes of UTF-8, but this one has "
                    + key.length() + " characters and exceeds that. Use an id or a hash of the text.");
        }
        if (key.equals(ReservedKey.NAME)) {
            throw new IllegalArgumentException("The lock key " + ReservedKey.NAME + " is reserved. Choose another.");
        }
        return key;
    }

    /** Returns the keys sorted and without duplicates. */
    static List<String> normalizeKeys(Collection<String> keys) {
        Set<String> distinctKeys = new TreeSet<>();
        for (String key : keys) {
            distinctKeys.add(checkKey(key));
            if (distinctKeys.size() > MAX_KEY_COUNT) {
                throw new IllegalArgumentException("One lock may have at most 1,000 keys, but the collection has "
                        + keys.size() + ". Lock a coarser key, or split the work.");
            }
        }
        if (distinctKeys.isEmpty()) {
            throw new IllegalArgumentException("A lock needs at least one key, but the collection is empty.");
        }
        return List.copyOf(distinctKeys);
    }

    /** Formats keys for a message, on one line, so that a key cannot forge a log entry. */
    static String formatKeys(List<String> keys) {
        StringBuilder text = new StringBuilder("'");
        // Not a regular expression, whose classes would be initialized on a stack that may be nearly full.
        for (char c : keys.getFirst().toCharArray()) {
            text.append(Character.isISOControl(c) || c == '\u2028' || c == '\u2029' ? '?' : c);
        }
        return text + (keys.size() == 1 ? "'" : "' and " + (keys.size() - 1) + " more");
    }
}
