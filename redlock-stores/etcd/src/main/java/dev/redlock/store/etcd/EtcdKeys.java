package dev.redlock.store.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.store.common.SessionQueue.Entry;
import dev.redlock.store.common.SessionQueue.EntryId;
import dev.redlock.store.common.SessionQueue.QueueSnapshot;
import dev.redlock.store.common.TokenRange;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.KeyValue;
import java.util.ArrayList;
import java.util.List;

/** The stored layout: an entry is the key {@code redlock/v1/<key hash>/<name>}. */
final class EtcdKeys {
    private static final String ROOT = "redlock/v1/";

    static final ByteSequence TOKEN_RANGE = toBytes(ROOT + "tokens");

    /** Starts the text of a reservation's entry. */
    static final String RESERVATION_PREFIX = "kept ";

    private EtcdKeys() {}

    static ByteSequence getEntryKey(EntryId id) {
        return toBytes(ROOT + id.key() + "/" + id.name());
    }

    static ByteSequence getQueuePrefix(String keyHash) {
        return toBytes(ROOT + keyHash + "/");
    }

    /** The key may start with the client's namespace. */
    static EntryId parseEntryKey(ByteSequence key) {
        String text = key.toString(UTF_8);
        String[] segments =
                text.substring(text.lastIndexOf(ROOT) + ROOT.length()).split("/", 2);
        return new EntryId(segments[0], segments[1]);
    }

    static QueueSnapshot parseSnapshot(List<KeyValue> keyValues, long revision) {
        List<Entry> entries = new ArrayList<>();
        TokenRange tokenRange = TokenRange.NONE;
        for (KeyValue stored : keyValues) {
            String text = stored.getValue().toString(UTF_8);
            if (stored.getKey().equals(TOKEN_RANGE)) {
                tokenRange = new TokenRange(Long.parseLong(text), stored.getModRevision(), stored.getModRevision());
            } else if (text.startsWith(RESERVATION_PREFIX)) {
                entries.add(new Entry(
                        parseEntryKey(stored.getKey()),
                        0,
                        stored.getLease(),
                        text.substring(RESERVATION_PREFIX.length())));
            } else {
                entries.add(
                        new Entry(parseEntryKey(stored.getKey()), stored.getCreateRevision(), stored.getLease(), text));
            }
        }
        return new QueueSnapshot(entries, revision, tokenRange);
    }

    static ByteSequence toBytes(String text) {
        return ByteSequence.from(text, UTF_8);
    }
}
