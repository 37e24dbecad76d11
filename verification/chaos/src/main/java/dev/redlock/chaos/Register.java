package dev.redlock.chaos;

import dev.redlock.chaos.history.Event;
import dev.redlock.chaos.history.Event.Tag;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** The guarded resource: a counter for each key, which refuses a token lower than one it has seen. */
final class Register {
    static final String READ = "read";
    static final String WRITE = "write";
    static final long REFUSED = -1;

    private final Map<String, Long> values = new HashMap<>();
    private final Map<String, Long> fences = new HashMap<>();
    private final Consumer<Event> history;

    Register(Consumer<Event> history) {
        this.history = history;
    }

    /** A read raises the fence too, or an old holder could write between a new one's read and write. */
    synchronized long read(String attempt, String key, long token) {
        if (token < fences.merge(key, token, Math::max)) {
            history.accept(Event.now(Tag.REFUSED, attempt, key, token));
            return REFUSED;
        }
        return values.getOrDefault(key, 0L);
    }

    synchronized long write(String attempt, String key, long token, long value) {
        if (read(attempt, key, token) == REFUSED) {
            return REFUSED;
        }
        values.put(key, value);
        history.accept(Event.now(Tag.WROTE, attempt, key, token, value));
        return value;
    }
}
