package dev.redlock.simulation;

import dev.redlock.internal.quorum.transport.LockRecord;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.Registration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongSupplier;

/** Generates well-formed requests in a random order, from a few owners on a few keys, so that they conflict. */
final class RandomRequests {

    static final List<String> KEYS = List.of("a", "b", "ü 3");

    private static final int OWNER_COUNT = 6;
    private static final long HOUR_MILLIS = Duration.ofHours(1).toMillis();

    /** Clocks step by whole hours, so the real duration of a test never decides an expiry. */
    private static final long LEASE_SPAN_MILLIS = HOUR_MILLIS / 2;

    private final SeededRandom random;
    private final LongSupplier wallMicros;
    private String lastRecordId = "none/1";
    private NodeRequest.Session session = NodeRequest.Session.NONE;
    private List<Registration> registrations = List.of();
    private int requestCount;

    RandomRequests(SeededRandom random, LongSupplier wallMicros) {
        this.random = random;
        this.wallMicros = wallMicros;
    }

    static String getOwner(int ownerIndex) {
        return "rl.client-" + ownerIndex + "abcde100000000" + ownerIndex;
    }

    /** Returns requests of any type. */
    List<NodeRequest> createBatch() {
        List<NodeRequest> batch = createKeyBatch();
        batch.replaceAll(request -> random.isOneIn(4) ? createNodeRequest() : request);
        return batch;
    }

    /** Returns requests on lock keys, each of a different owner. */
    List<NodeRequest> createKeyBatch() {
        List<NodeRequest> batch = new ArrayList<>();
        int firstOwnerIndex = random.nextInt(0, OWNER_COUNT - 1);
        for (int i = random.nextInt(1, 4); i > 0; i--) {
            batch.add(createKeyRequest((firstOwnerIndex + i) % OWNER_COUNT));
        }
        return batch;
    }

    void recordResponse(NodeResponse response) {
        if (response instanceof NodeResponse.HeartbeatAck ack) {
            session = ack.session();
            registrations = ack.registrations();
        } else if (response instanceof NodeResponse.Busy busy && !busy.records().isEmpty()) {
            lastRecordId = busy.records().getLast().getId();
        }
    }

    private NodeRequest createNodeRequest() {
        return switch (random.nextInt(0, 4)) {
            case 0, 1 -> createHeartbeat();
            case 2, 3 -> new NodeRequest.Admit(session.incarnation(), pickToken());
            default ->
                new NodeRequest.Scan(
                        NodeRequest.Scan.BOUNDARY_CURSOR,
                        random.pickElement(List.of(NodeRequest.ScanFilter.values())),
                        random.nextInt(0, 1) * 300L);
        };
    }

    private NodeRequest createHeartbeat() {
        List<String> addresses = random.isOneIn(4) ? List.of("n0") : List.of("n0", "n1", "n2");
        List<Registration> selected =
                registrations.isEmpty() || random.isOneIn(2) ? List.of() : random.pickSubset(registrations);
        return new NodeRequest.Heartbeat(
                "nonce" + ++requestCount + "x",
                NodeRequest.Session.NONE,
                random.isOneIn(20) ? session.incarnation() : "",
                random.isOneIn(6),
                1000L << random.nextInt(0, 1),
                addresses,
                Collections.nCopies(addresses.size(), Registration.UNKNOWN_RUN_ID),
                selected,
                random.isOneIn(2)
                        ? List.of()
                        : selected.stream().map(Registration::id).toList());
    }

    private NodeRequest createKeyRequest(int ownerIndex) {
        requestCount++;
        String owner = getOwner(ownerIndex);
        String queueEntry = random.isOneIn(4) ? (1_800_000_000_000_000L + ownerIndex % 3) + ":" + owner : "";
        List<String> keys =
                random.isOneIn(8) ? KEYS.subList(random.nextInt(0, 1), 3) : List.of(KEYS.get(ownerIndex % 3));
        List<String> expiredIds = random.isOneIn(5) ? List.of(lastRecordId) : List.of();
        return switch (random.nextInt(0, 17)) {
            case 0 -> new NodeRequest.PurgeExpired(keys, expiredIds);
            case 1 -> new NodeRequest.ReadHolders(keys.getFirst());
            case 2 -> new NodeRequest.CopyReservation(keys.getFirst(), createRecord(ownerIndex, requestCount, true));
            case 3, 4, 5, 6, 7, 8, 9 -> {
                List<NodeRequest.QueueAction> actions = List.of(NodeRequest.QueueAction.values());
                yield new NodeRequest.Release(
                        keys,
                        owner,
                        queueEntry,
                        queueEntry.isEmpty() ? NodeRequest.QueueAction.REMOVE : random.pickElement(actions),
                        queueEntry.isEmpty() && random.isOneIn(30));
            }
            case 10, 11, 12 -> {
                LockRecord record = createRecord(ownerIndex, random.isOneIn(5) ? 2 : requestCount, random.isOneIn(3));
                long notAfterMillis = wallMicros.getAsLong() / 1000 + random.randomizeSign(1000);
                yield new NodeRequest.Renew(
                        keys, record, queueEntry, expiredIds, random.isOneIn(4) ? notAfterMillis : 0);
            }
            default -> {
                LockRecord record = createRecord(ownerIndex, random.isOneIn(4) ? requestCount : 1, false);
                long lastToken = record.shared() ? 0 : record.token() + random.nextInt(0, 1) * 32L;
                yield new NodeRequest.Acquire(keys, record, record.token(), lastToken, queueEntry, expiredIds);
            }
        };
    }

    private LockRecord createRecord(int ownerIndex, long sequence, boolean reservation) {
        boolean shared = ownerIndex >= 4;
        long spanMillis = LEASE_SPAN_MILLIS + (reservation ? random.nextInt(1, 2) * HOUR_MILLIS : 0);
        long wallMillis = wallMicros.getAsLong() / 1000;
        return new LockRecord(
                shared,
                getOwner(ownerIndex),
                sequence,
                spanMillis,
                reservation && random.isOneIn(2) ? 0 : LEASE_SPAN_MILLIS,
                ownerIndex % 2 * 25L,
                wallMillis + spanMillis,
                shared ? 0 : pickToken(),
                wallMillis,
                "1@host");
    }

    private long pickToken() {
        return wallMicros.getAsLong() - (random.isOneIn(3) ? 1000 * HOUR_MILLIS : 0);
    }
}
