package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.runInBusyThreads;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.runInThreads;
import static dev.redlock.testbed.TestConcurrency.since;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.LockException;
import dev.redlock.NamedLock;
import dev.redlock.testbed.TestConcurrency.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Waiting, hand-off between a client's threads, and freedom from starvation. */
interface WaitingCases extends ContractSupport {

    @Test
    default void aWaitEndsAsBusyAndLeavesTheQueue() {
        String key = createKey();
        try (Lease held = getClientA().lock(key).acquire(TIMEOUT)) {
            assertThatThrownBy(() -> getClientB().lock(key).acquire(Duration.ZERO))
                    .isInstanceOf(LockBusyException.class)
                    .hasMessageContaining(ProcessHandle.current().pid() + "@");
            for (LockClient client : List.of(getClientA(), getClientB())) {
                long startNanos = System.nanoTime();
                assertThatThrownBy(() -> client.lock(key).acquire(ofMillis(300)))
                        .isInstanceOf(LockBusyException.class);
                assertThat(since(startNanos)).isGreaterThanOrEqualTo(ofMillis(300));
            }
            held.ensureValid();
        }
        acquireAndRelease(getClientC().lock(key));
    }

    @Test
    default void aWaiterOutlastsALeaseAndAcquiresOnRelease() {
        String key = createKey();
        Lease held = getClientA().lock(key).acquire(TIMEOUT);
        Task<Long> waiter = enqueueWaiter(
                getClientB(),
                key,
                () -> runInThread(() -> acquireAndRelease(getClientB().lock(key))));
        assertRemainsTrue(
                store().lease().plusMillis(200), () -> !waiter.outcome().isDone());
        held.close();
        assertThat(waiter.result()).isGreaterThan(held.fencingToken());
    }

    @Test
    default void anInterruptedWaiterKeepsItsFlagAndHoldsNothing() {
        String key = createKey();
        Lease held = getClientA().lock(key).acquire(TIMEOUT);
        Task<Boolean> waiter = enqueueWaiter(
                getClientB(),
                key,
                () -> runInThread(() -> {
                    assertThatThrownBy(() -> getClientB().lock(key).acquire(TIMEOUT))
                            .isExactlyInstanceOf(LockException.class);
                    return Thread.interrupted();
                }));
        waiter.thread().interrupt();
        assertThat(waiter.result()).isTrue();
        held.close();
        acquireAndRelease(getClientC().lock(key));
    }

    @Test
    default void contendingThreadsNeverOverlapAndEachGetsAHigherToken() {
        String key = createKey();
        ExclusionChecker checker = new ExclusionChecker();
        runInBusyThreads(16, thread -> {
            for (int round = 0; round < 40; round++) {
                try (Lease lease = getClient(thread).lock(key).acquire(TIMEOUT)) {
                    checker.write(lease);
                }
            }
        });
        assertThat(checker.getWriteCount()).isEqualTo(16 * 40);
    }

    @Test
    default void aHandOffEndsTheOldLeaseAndReservesItsToken() {
        String key = createKey();
        Lease first = getClientA().lock(key).acquire(TIMEOUT);
        CompletableFuture<Lease> next =
                enqueueWaiter(getClientA(), key, () -> getClientA().lock(key).acquireAsync(TIMEOUT));
        first.close();
        Lease second = result(next);
        assertThat(first.isValid()).isFalse();
        assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
        assertBusy(getClientB().lock(key));
        second.close();
        assertThat(acquireAndRelease(getClientB().lock(key))).isGreaterThan(second.fencingToken());
    }

    @Test
    default void aClientWhoseThreadsAlwaysWaitStarvesNoOther() {
        String key = createKey();
        ExclusionChecker checker = new ExclusionChecker();
        AtomicInteger finishedThreadCount = new AtomicInteger();
        int greedyThreadCount = 4;
        int otherClientCount = 2;
        runInThreads(greedyThreadCount + otherClientCount, thread -> {
            NamedLock lock =
                    (thread < greedyThreadCount ? getClientA() : getClient(1 + thread - greedyThreadCount)).lock(key);
            int rounds = 0;
            try {
                while (thread < greedyThreadCount ? finishedThreadCount.get() < otherClientCount : rounds++ < 3) {
                    awaitCondition().until(() -> thread < greedyThreadCount || checker.getWriteCount() > 10);
                    try (Lease lease = lock.acquire(TIMEOUT)) {
                        checker.write(lease);
                        LockSupport.parkNanos(2_000_000);
                    }
                }
            } finally {
                finishedThreadCount.incrementAndGet();
            }
        });
        assertThat(checker.getWriteCount()).isGreaterThan(10 + 3 * otherClientCount);
    }

    @Test
    default void aNewCallerDoesNotOvertakeAWaitingClient() {
        String key = createKey();
        Lease held = getClientA().lock(key).acquire(TIMEOUT);
        CompletableFuture<Lease> waiter =
                enqueueWaiter(getClientB(), key, () -> getClientB().lock(key).acquireAsync(TIMEOUT));
        held.close();
        assertBusy(getClientA().lock(key));
        result(waiter).close();
    }
}
