package dev.redlock.internal.redis.script;

import static dev.redlock.internal.redis.script.RespValues.encode;
import static dev.redlock.internal.redis.script.RespValues.getNumber;

import dev.redlock.internal.quorum.transport.LockRecord;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeRequest.Acquire;
import dev.redlock.internal.quorum.transport.NodeRequest.KeyRequest;
import dev.redlock.internal.quorum.transport.NodeRequest.QueueAction;
import dev.redlock.internal.quorum.transport.NodeRequest.RecordWrite;
import dev.redlock.internal.quorum.transport.NodeRequest.Release;
import dev.redlock.internal.quorum.transport.NodeRequest.Renew;
import dev.redlock.internal.quorum.transport.NodeResponse;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/**
 * One call of the batch script, in the format that batch_input.lua and batch.lua describe. The script may run the
 * requests in another order. That is safe, because an attempt never has two requests in one batch.
 */
final class BatchScriptCall {
    /** A script blocks the server. One request may exceed this alone, with at most 1,000 keys. */
    static final int MAX_KEYS = 512;

    /** The number of counters, and the checksum that selects a key's counter, are part of the stored format. */
    private static final byte[][] COUNTER_NAMES =
            IntStream.range(0, 4096).mapToObj(index -> encode("c:" + index)).toArray(byte[][]::new);

    /** The parts of a call, in order. All but the last may use the fast path. */
    private enum Section {
        RELEASES,
        ACQUIRES,
        RENEWALS,
        GENERAL
    }

    private static final Section[] SECTIONS = Section.values();

    private final String prefix;
    private final List<KeyRequest> requests;
    private final Section[] sections;
    private final List<byte[]> keys;
    private final List<byte[]> arguments;
    private final CRC32 checksum = new CRC32();

    /** For each position in the call, the index of its request. */
    private final int[] order;

    private long simpleSpanMillis;
    private long minToken = Long.MAX_VALUE;
    private long maxToken;

    /** Appends the requests to {@code keys} and {@code arguments}, which have the values that state.lua reads. */
    BatchScriptCall(
            String prefix, List<KeyRequest> requests, boolean fastPath, List<byte[]> keys, List<byte[]> arguments) {
        this.prefix = prefix;
        this.requests = requests;
        this.keys = keys;
        this.arguments = arguments;
        this.sections = new Section[requests.size()];
        for (int i = 0; i < sections.length; i++) {
            sections[i] = fastPath ? assignSection(requests.get(i)) : Section.GENERAL;
        }
        if (countRequests(Section.ACQUIRES) > 0 && countRequests(Section.GENERAL) > 0) {
            preserveOrderPerKey();
        }
        this.order = computeOrder();
        encodeRequests();
    }

    private Section assignSection(KeyRequest request) {
        if (request.keys().size() > 1) {
            return Section.GENERAL;
        }
        return switch (request) {
            case Release release when release.queueEntry().isEmpty() && !release.withdrawal() -> Section.RELEASES;
            case Renew renew
            when isSimple(renew) && renew.queueEntry().isEmpty() && renew.notAfterNodeMillis() == 0 -> {
                simpleSpanMillis = renew.record().spanMillis();
                yield Section.RENEWALS;
            }
            // A repeated acquire may propose a token ahead of the clock, which must not raise other keys' counters.
            case Acquire acquire
            when isSimple(acquire) && acquire.record().sequence() == 1 -> {
                simpleSpanMillis = acquire.record().spanMillis();
                minToken = Math.min(minToken, acquire.firstToken());
                maxToken = Math.max(maxToken, acquire.lastToken());
                yield Section.ACQUIRES;
            }
            default -> Section.GENERAL;
        };
    }

    private boolean isSimple(RecordWrite write) {
        LockRecord record = write.record();
        return !record.shared()
                && !record.isReservation()
                && write.expiredRecordIds().isEmpty()
                && (simpleSpanMillis == 0 || simpleSpanMillis == record.spanMillis());
    }

    /** Acquires of one key must share a section, or a later fair caller of this client could pass an earlier one. */
    private void preserveOrderPerKey() {
        Set<String> generalKeys = new HashSet<>();
        for (int i = 0; i < sections.length; i++) {
            if (sections[i] == Section.GENERAL && requests.get(i) instanceof RecordWrite write) {
                generalKeys.addAll(write.keys());
            }
        }
        for (int i = 0; i < sections.length; i++) {
            if (sections[i] == Section.ACQUIRES
                    && generalKeys.contains(requests.get(i).keys().getFirst())) {
                sections[i] = Section.GENERAL;
            }
        }
    }

    private int countRequests(Section section) {
        int count = 0;
        for (Section assigned : sections) {
            count += assigned == section ? 1 : 0;
        }
        return count;
    }

    private int[] computeOrder() {
        int[] indexes = new int[sections.length];
        int position = 0;
        for (Section section : SECTIONS) {
            for (int i = 0; i < sections.length; i++) {
                if (sections[i] == section) {
                    indexes[position++] = i;
                }
            }
        }
        return indexes;
    }

    private void encodeRequests() {
        int releaseCount = countRequests(Section.RELEASES);
        int acquireCount = countRequests(Section.ACQUIRES);
        int renewalCount = countRequests(Section.RENEWALS);
        int simpleCount = releaseCount + acquireCount + renewalCount;
        addArgument(releaseCount);
        addArgument(acquireCount);
        addArgument(renewalCount);
        addArgument(simpleSpanMillis);
        addArgument(acquireCount == 0 ? 0 : minToken);
        addArgument(maxToken);
        int firstAcquireKey = keys.size() + releaseCount;
        for (int i = 0; i < simpleCount; i++) {
            KeyRequest request = requests.get(order[i]);
            keys.add(encode(prefix + request.keys().getFirst()));
            addArgument(
                    request instanceof RecordWrite write
                            ? LockRecordCodec.format(write.record())
                            : ((Release) request).owner());
        }
        addCounterNames(firstAcquireKey, acquireCount);
        for (int i = releaseCount; i < releaseCount + acquireCount; i++) {
            addArgument(((Acquire) requests.get(order[i])).queueEntry());
        }
        for (int i = simpleCount; i < order.length; i++) {
            addGeneralOperation(requests.get(order[i]));
        }
    }

    private void addGeneralOperation(KeyRequest request) {
        switch (request) {
            case Acquire acquire when acquire.record().shared() -> addRecordWrite("share", acquire);
            case Acquire acquire -> {
                addRecordWrite("acquire", acquire);
                addArgument(acquire.firstToken());
                addArgument(acquire.lastToken());
                addCounterNames(
                        keys.size() - acquire.keys().size(), acquire.keys().size());
            }
            case Renew renew -> {
                addRecordWrite("renew", renew);
                addArgument(renew.notAfterNodeMillis());
            }
            case Release release -> {
                String name = release.withdrawal() ? "withdraw" : "release";
                beginOperation(release.queueAction() == QueueAction.REMOVE ? name : "requeue", release);
                addArgument(release.owner());
                addArgument(release.queueEntry());
                if (release.queueAction() != QueueAction.REMOVE) {
                    addArgument(release.queueAction() == QueueAction.KEEP_AS_READER ? "R" : "W");
                }
            }
            case NodeRequest.PurgeExpired purge -> {
                beginOperation("purge", purge);
                addArgument(String.join(" ", purge.expiredRecordIds()));
            }
            case NodeRequest.CopyReservation copy -> {
                beginOperation("copy", copy);
                addArgument(LockRecordCodec.format(copy.record()));
            }
            case NodeRequest.ReadHolders read -> beginOperation("read", read);
        }
    }

    private void addRecordWrite(String name, RecordWrite write) {
        beginOperation(name, write);
        addArgument(LockRecordCodec.format(write.record()));
        addArgument(write.queueEntry());
        addArgument(String.join(" ", write.expiredRecordIds()));
    }

    private void beginOperation(String name, KeyRequest request) {
        addArgument(request.keys().size() == 1 ? name : name + request.keys().size());
        for (String key : request.keys()) {
            keys.add(encode(prefix + key));
        }
    }

    private void addCounterNames(int firstKeyIndex, int keyCount) {
        for (int i = firstKeyIndex; i < firstKeyIndex + keyCount; i++) {
            checksum.reset();
            checksum.update(keys.get(i));
            arguments.add(COUNTER_NAMES[(int) (checksum.getValue() % COUNTER_NAMES.length)]);
        }
    }

    private void addArgument(String text) {
        arguments.add(encode(text));
    }

    private void addArgument(long number) {
        addArgument(Long.toString(number));
    }

    /** Returns the responses in the order of the requests. */
    List<NodeResponse> decodeReply(List<?> reply) {
        BatchResponseDecoder decoder = new BatchResponseDecoder(getNumber(reply, 0));
        NodeResponse[] responses = new NodeResponse[order.length];
        for (int i = 0; i < responses.length; i++) {
            responses[i] = decoder.getSuccessResponse(requests.get(i));
        }
        for (int i = 1; i < reply.size(); i += 2) {
            responses[order[(int) getNumber(reply, i)]] = decoder.decode(reply.get(i + 1));
        }
        return Arrays.asList(responses);
    }
}
