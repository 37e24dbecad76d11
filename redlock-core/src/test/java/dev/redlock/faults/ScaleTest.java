package dev.redlock.faults;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.NamedLock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What many waiters and readers cost the nodes, counted in entries and not in time. */
class ScaleTest extends FaultTest {

    private List<String> readEntryLines(String key) {
        String entry = readStateField(fixture.getNode(1), "k:" + PREFIX + key);
        return entry == null ? List.of() : entry.lines().toList();
    }

    private static CompletableFuture<Void> acquireAndRelease(NamedLock lock) {
        return lock.acquireAsync(TIMEOUT).thenCompose(Lease::closeAsync);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a-shared", "z-shared"})
    void overlappingKeySetsOfOneClientHaveOneQueueEntry(String sharedKey) {
        fixture.start(1, LONG_LEASE);
        Lease holder = fixture.connect().lock(sharedKey).acquire(TIMEOUT);
        LockClient client = fixture.connect();

        List<CompletableFuture<Void>> calls = IntStream.range(0, 300)
                .mapToObj(index -> acquireAndRelease(client.lock(List.of(sharedKey, "key" + index))))
                .toList();

        waitUntil(() -> assertThat(readEntryLines(sharedKey)).hasSizeGreaterThan(1));
        assertRemainsTrue(
                Duration.ofMillis(500), () -> readEntryLines(sharedKey).size() <= 2);
        holder.close();
        calls.forEach(call -> result(call));
    }

    @Test
    void waiterDoesNotBlockOverlappingKeySetsBeyondItsFirstBusyKey() {
        fixture.start(1, LONG_LEASE);
        Lease holder = fixture.connect().lock("a").acquire(TIMEOUT);
        LockClient client = fixture.connect();
        CompletableFuture<Void> waiter = acquireAndRelease(client.lock(List.of("a", "b")));
        waitUntil(() -> assertThat(readEntryLines("a")).hasSize(2));

        long elapsedMillis = measureDuration(() -> result(acquireAndRelease(client.lock(List.of("b", "c")))))
                .toMillis();

        assertThat(elapsedMillis).isLessThan(TIMEOUT.toMillis() / 2);
        assertThat(waiter).isNotDone();
        holder.close();
        result(waiter);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void readersOfOneClientShareOneRecordAndStillYieldToAWriter(boolean fair) {
        fixture.start(1, DEFAULT_LEASE);
        NamedLock shared = fixture.connect().lock(KEY).shared();
        NamedLock reader = fair ? shared.fair() : shared;
        List<Lease> leases = new ArrayList<>();
        for (int index = 0; index < 4; index++) {
            Lease lease = reader.acquire(TIMEOUT);
            leases.add(lease);
            // Longer than the time in which a reader joins without asking the nodes.
            assertRemainsTrue(Duration.ofMillis(100), lease::isValid);
        }
        waitUntil(() -> assertThat(readEntryLines(KEY)).hasSize(1));

        CompletableFuture<Lease> writer = fixture.connect().lock(KEY).acquireAsync(TIMEOUT);
        waitUntil(() -> assertThat(readEntryLines(KEY)).hasSize(2));
        assertThat(reader.tryAcquire()).isEmpty();
        leases.removeFirst().close();
        assertRemainsTrue(
                Duration.ofMillis(300),
                () -> !writer.isDone() && leases.stream().allMatch(Lease::isValid));
        leases.forEach(Lease::close);
        assertThat(result(writer).isValid()).isTrue();
    }

    @Test
    void waitersFarBackKeepTheirOrderWithoutPollingAndACrashedOneIsPassed() {
        fixture.start(1, LONG_LEASE);
        Lease holder = acquire(fixture.connect());
        ClientNetwork crashing = fixture.createNetwork();
        List<CompletableFuture<Long>> tokens = new ArrayList<>();
        for (int index = 0; index < 60; index++) {
            LockClient client = index == 50 ? fixture.connect(crashing) : fixture.connect();
            tokens.add(client.lock(KEY).fair().acquireAsync(TIMEOUT).thenApply(lease -> {
                try (lease) {
                    return lease.fencingToken();
                }
            }));
            waitUntil(() -> assertThat(readEntryLines(KEY)).hasSize(1 + tokens.size()));
        }
        String lastEntry = readEntryLines(KEY).getLast();
        long deadlineMillis = Long.parseLong(lastEntry.substring(lastEntry.lastIndexOf(' ') + 1));
        assertThat(deadlineMillis - Long.parseLong(lastEntry.substring(2, 15))).isGreaterThan(2000);

        crashing.cut();
        tokens.remove(50);
        holder.close();

        assertThat(tokens.stream().map(token -> result(token)).toList()).isSorted();
    }
}
