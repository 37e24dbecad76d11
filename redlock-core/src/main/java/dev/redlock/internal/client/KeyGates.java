package dev.redlock.internal.client;

import dev.redlock.spi.EventLoop;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;

/**
 * Queues this client's exclusive claims on overlapping key sets locally, so that only one of them at a time is in the
 * store's queue. A claim passes the gates of its keys in sorted order, which cannot deadlock. Gates only save load: the
 * store decides every grant. Only loop tasks use it.
 */
final class KeyGates {
    private final EventLoop loop;

    /** For each key, the entry that has passed its gate, followed by those that wait for it. */
    private final Map<String, SequencedSet<Entry>> entriesByKey = new HashMap<>();

    KeyGates(EventLoop loop) {
        this.loop = loop;
    }

    /** {@code onOpen} runs in a later task if the entry has to wait, once it has passed every gate. */
    Entry enter(List<String> keys, Runnable onOpen) {
        Entry entry = new Entry(keys, onOpen);
        entry.advance();
        return entry;
    }

    /** One claim's position at the gates. */
    final class Entry {
        private final List<String> keys;
        private final Runnable onOpen;

        /** The entry is listed for this many of its first keys. */
        private int listedCount;

        private boolean waiting = true;

        private Entry(List<String> keys, Runnable onOpen) {
            this.keys = keys;
            this.onOpen = onOpen;
        }

        boolean isWaiting() {
            return waiting;
        }

        private void advance() {
            while (listedCount < keys.size()) {
                SequencedSet<Entry> entries =
                        entriesByKey.computeIfAbsent(keys.get(listedCount++), _ -> new LinkedHashSet<>(2));
                entries.add(this);
                if (entries.size() > 1) {
                    return;
                }
            }
            waiting = false;
        }

        private void resume() {
            if (waiting) {
                advance();
                if (!waiting) {
                    onOpen.run();
                }
            }
        }

        /** Stops waiting, and keeps the gates of at most this many of the first keys. */
        void retainFirst(int keyCount) {
            waiting = false;
            while (listedCount > keyCount) {
                String key = keys.get(--listedCount);
                SequencedSet<Entry> entries = Objects.requireNonNull(entriesByKey.get(key));
                boolean passed = entries.getFirst() == this;
                entries.remove(this);
                if (entries.isEmpty()) {
                    entriesByKey.remove(key);
                } else if (passed) {
                    loop.execute(entries.getFirst()::resume);
                }
            }
        }
    }
}
