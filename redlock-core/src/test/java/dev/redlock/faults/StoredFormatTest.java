package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockInspector.Holder;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * Format 1, written out. Running servers hold this state and older clients share it, so a change that fails here needs
 * a new format number and a migration, not a new expectation.
 */
class StoredFormatTest extends FaultTest {

    private static final long TOP = 8_000_000_000_000_003L;
    private static final String COUNTER_OF_STOCK = "c:2060";
    private static final Instant SINCE = Instant.ofEpochMilli(1_700_000_000_000L);

    private static final String WRITER =
            "W oldClientAAAAAAA1000000001 7 600000 4102444800000 41 1700000000000 12@shop-1";
    private static final List<String> READERS = List.of(
            "R oldClientAAAAAAA1000000002 1 600000 4102444800000 0 1700000000000 12@shop-1",
            "R oldClientBBBBBBB1000000009 3 600000 4102444800000 0 1700000000000 34@shop-2");

    private void writeState(String runId) {
        Map<String, String> state = new HashMap<>(Map.of(
                "format", "1",
                "run_id", runId,
                "incarnation", "oldClientAAAAAAA1000000000",
                "voter", "1",
                "blank", "0",
                "floor", "7000000000000001",
                "top", "8000000000000003",
                "clients", "1000 1 1700000000000 1700000000000"));
        state.put(COUNTER_OF_STOCK, "8000000000000003");
        state.put("k:lock:written", WRITER);
        // A reader's last field is its deadline on the node's clock.
        String nodeDeadline = " " + (System.currentTimeMillis() + 600_000);
        state.put("k:lock:read", READERS.get(0) + nodeDeadline + "\n" + READERS.get(1) + nodeDeadline);
        fixture.getNode(1).call(redis -> {
            redis.psetex("lock:written", 600_000, "oldClientAAAAAAA1000000001");
            redis.psetex("lock:read", 600_000, "redlock:readers");
            return redis.hset("lock:__redlock__", state);
        });
    }

    private String readRunId() {
        return fixture.getNode(1).call(redis -> redis.info("server")).replaceFirst("(?s).*run_id:(\\w+).*", "$1");
    }

    @Test
    void theStateOfARunningServerOpensWholeAndAtOnce() {
        fixture.startEmpty(1, LONG_LEASE);
        writeState(readRunId());

        assertOpensWhole(fixture.connect());
    }

    @Test
    void theStateOfAnEarlierRunOpensWhole() {
        fixture.startEmpty(1, LEASE);
        writeState("0123456789012345678901234567890123456789");

        assertOpensWhole(fixture.connect());
    }

    private void assertOpensWhole(LockClient client) {
        assertThat(client.inspector().holders("written")).containsExactly(new Holder("12@shop-1", SINCE, 41, false));
        assertThat(client.inspector().holders("read"))
                .containsExactly(new Holder("12@shop-1", SINCE, 0, true), new Holder("34@shop-2", SINCE, 0, true));
        assertThat(client.lock("written").shared().tryAcquire()).isEmpty();
        assertThat(client.lock("read").tryAcquire()).isEmpty();
        client.lock("read").shared().tryAcquire().orElseThrow().close();
        assertThat(acquire(client).fencingToken()).isGreaterThan(TOP);
        // A record that is rewritten gains its lease span, and keeps the fields before it.
        assertThat(readStateField(fixture.getNode(1), "k:lock:written"))
                .matches(Pattern.quote(WRITER) + "( L\\d+( \\d{13})?)?");
        assertThat(readStateField(fixture.getNode(1), "k:lock:read")
                        .lines()
                        .map(line -> line.replaceFirst("( L\\d+)? \\d{13}$", "")))
                .containsExactlyElementsOf(READERS);
    }

    @Test
    void theFloorAndACounterEachRefuseALowerToken() {
        fixture.start(1, LONG_LEASE);
        // These clients have sent their first heartbeat, so they learn of the counters from a rejected token.
        LockClient a = fixture.connect();
        LockClient b = fixture.connect();
        writeTokenFloor(fixture.getNode(1));
        fixture.getNode(1).call(redis -> redis.hset(STATE, Map.of(COUNTER_OF_STOCK, "" + TOP, "top", "" + TOP)));

        assertThat(a.lock("uncounted").acquire(TIMEOUT).fencingToken()).isGreaterThan(HIGH_TOKEN);
        assertThat(acquire(b).fencingToken()).isGreaterThan(TOP);
    }

    @Test
    void aStoredQueueEntryPrecedesANewClaimUntilItExpires() {
        fixture.start(1, LONG_LEASE);
        LockClient client = fixture.connect();

        // A queue entry lasts at most a second, which a loaded machine can exceed.
        waitUntil(() -> {
            String queueEntry = "Q 1700000000000000:oldClientAAAAAAA1000000003 W " + (System.currentTimeMillis() + 900);
            fixture.getNode(1).call(redis -> redis.hset(STATE, "k:lock:stock", queueEntry));
            Optional<Lease> lease = client.lock(KEY).tryAcquire();
            lease.ifPresent(Lease::close);
            assertThat(lease).isEmpty();
        });

        acquire(client).ensureValid();
    }

    @Test
    void theClientWritesFormat1() {
        fixture.start(1, Duration.ofSeconds(100));
        LockClient client = fixture.connect();
        String token = "" + acquire(client).fencingToken();
        client.lock("read").shared().acquire(TIMEOUT);
        var _ = enqueueWaiter(fixture.connect().lock(KEY), 1);

        Map<String, String> state = new HashMap<>(readState(fixture.getNode(1)));
        // Present only once the sweeper has made its second pass.
        state.remove("scanned_at");
        assertThat(state)
                .containsOnlyKeys(
                        "format",
                        "run_id",
                        "incarnation",
                        "voter",
                        "blank",
                        "floor",
                        "top",
                        "clients",
                        "data_set",
                        "lists",
                        "active",
                        "legacy_lease",
                        COUNTER_OF_STOCK,
                        "k:lock:stock",
                        "k:lock:read")
                .containsAllEntriesOf(Map.of(
                        "format",
                        "1",
                        "run_id",
                        readRunId(),
                        "voter",
                        "1",
                        "blank",
                        "0",
                        "top",
                        token,
                        COUNTER_OF_STOCK,
                        token));
        assertThat(state.get("clients")).matches("100000 1 \\d{13} 0");
        assertThat(state.get("k:lock:stock"))
                .matches("W " + readLockValue(fixture.getNode(1)) + " 1 101001 \\d{13} " + token
                        + " \\d{13} \\d+@\\S+ L101001\n" + "Q \\d{16}:\\S{26} W \\d{13}");
        assertThat(state.get("k:lock:read")).matches("R \\S{26} 1 101001 \\d{13} 0 \\d{13} \\d+@\\S+ L101001 \\d{13}");
    }

    @Test
    void aNewerFormatIsRefusedAndLeftAsItIs() {
        fixture.startEmpty(1, LEASE);
        Map<String, String> newer = Map.of("format", "2", "k:lock:stock", "something new");
        fixture.getNode(1).call(redis -> redis.hset(STATE, newer));

        assertStartupFails(createBuilder(fixture.getAddresses()), "format 2", "newer version");
        assertThat(readState(fixture.getNode(1))).isEqualTo(newer);
    }
}
