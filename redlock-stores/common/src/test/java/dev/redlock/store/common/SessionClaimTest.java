package dev.redlock.store.common;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.spi.Claim;
import dev.redlock.spi.LockClients;
import dev.redlock.spi.StoreContext;
import dev.redlock.store.common.SessionQueue.Entry;
import dev.redlock.store.common.SessionQueue.EntryId;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The states between two writes, and the clocks and write rates, that a test cannot arrange in a real store. */
class SessionClaimTest {
    private final StoreContext context = LockClients.createContext();
    private final FakeSessionQueue queue = new FakeSessionQueue();

    @AfterEach
    void closeContext() {
        context.loop().close();
    }

    @Test
    void aWaiterThatRequeuesAlwaysHasAnEntry() throws Exception {
        createClaim(queue, 1).attempt(1);
        BlockingClaim later = createClaim(queue, 3);
        later.attempt(1);
        createClaim(queue, 2).attempt(1);

        later.attempt(1);

        assertThat(queue.getHistory().stream().skip(1).map(SessionClaimTest::getTimestamps))
                .allMatch(timestamps -> timestamps.contains(3L))
                .endsWith(List.of(1L, 2L, 3L));
    }

    @Test
    void anEntryWhoseWriteFailedIsNeverGranted() throws Exception {
        AtomicBoolean failing = new AtomicBoolean(true);
        FakeSessionQueue failingQueue = new FakeSessionQueue() {
            @Override
            public synchronized QueueSnapshot addEntries(List<EntryId> ids, String text, List<String> snapshotKeys) {
                QueueSnapshot snapshot = super.addEntries(ids, text, snapshotKeys);
                if (failing.getAndSet(false)) {
                    throw new IllegalStateException("rejected; the entry will be removed later");
                }
                return snapshot;
            }
        };
        BlockingClaim claim = createClaim(failingQueue, 1);
        assertThatIllegalStateException().isThrownBy(() -> claim.attempt(1));

        assertThat(claim.attempt(1)).isInstanceOf(AttemptResult.Granted.class);

        assertThat(failingQueue.getHistory().getLast())
                .hasSize(1)
                .doesNotContainAnyElementsOf(failingQueue.getHistory().getFirst());
    }

    @Test
    void aClientWithASlowClockDoesNotOvertakeAWaiterThatItHasSeen() {
        try (LockClient holder = queue.connect(Duration.ZERO);
                LockClient waiter = queue.connect(Duration.ZERO);
                LockClient slow = queue.connect(Duration.ofHours(-1))) {
            Lease held = holder.lock("key").acquire(TIMEOUT);
            CompletableFuture<Long> first = acquireAndRelease(waiter);
            awaitCondition().until(() -> queue.getHistory().getLast().size() == 2);
            assertThat(slow.lock("key").tryAcquire()).isEmpty();
            int writeCount = queue.getHistory().size();
            CompletableFuture<Long> second = acquireAndRelease(slow);
            awaitCondition()
                    .until(() -> queue.getHistory().size() > writeCount
                            && queue.getHistory().getLast().size() == 3);

            held.close();

            assertThat(result(first)).isLessThan(result(second));
        }
    }

    @Test
    void tokensStayNearTheClockAtAnyWriteRate() {
        try (LockClient client = queue.connect(Duration.ZERO)) {
            for (int round = 0; round < 5; round++) {
                queue.advancePosition(TokenRange.POSITION_COUNT);
                long token = result(acquireAndRelease(client));
                assertThat(Instant.EPOCH.plus(token, ChronoUnit.MICROS))
                        .isBefore(Instant.now().plusMillis(100));
            }
        }
    }

    @Test
    void aRangeThatIsFarAheadOfTheClockIsStillReplaced() {
        try (LockClient ahead = queue.connect(Duration.ofDays(365));
                LockClient client = queue.connect(Duration.ZERO)) {
            long aheadToken = result(acquireAndRelease(ahead));
            queue.advancePosition(TokenRange.POSITION_COUNT);
            assertThat(result(acquireAndRelease(client))).isGreaterThan(aheadToken);
        }
    }

    private static CompletableFuture<Long> acquireAndRelease(LockClient client) {
        return client.lock("key")
                .acquireAsync(TIMEOUT)
                .thenCompose(lease -> lease.closeAsync().thenApply(_ -> lease.fencingToken()));
    }

    private BlockingClaim createClaim(SessionQueue sessionQueue, long enqueuedAt) throws Exception {
        Claim.Listener noOpListener = (Claim.Listener) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Claim.Listener.class}, (_, _, _) -> null);
        SessionBackend backend = new SessionBackend(context, sessionQueue, TIMEOUT);
        backend.sendHeartbeat();
        return backend.createClaim(
                new HashedClaimRequest("claim" + enqueuedAt, List.of("key"), false, true, enqueuedAt), noOpListener);
    }

    private static List<Long> getTimestamps(List<Entry> entries) {
        return entries.stream()
                .map(entry -> ParsedQueueEntry.parseEntry(entry, 0).enqueuedAt())
                .toList();
    }
}
