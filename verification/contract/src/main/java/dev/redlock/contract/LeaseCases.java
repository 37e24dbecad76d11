package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.runInBusyThreads;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.runInThreads;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockLostException;
import dev.redlock.LockUnavailableException;
import dev.redlock.testbed.TestConcurrency.Task;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Exclusion, tokens, and the lifecycle of a lease and of its client. */
interface LeaseCases extends ContractSupport {

    @Test
    default void aLeaseExcludesEveryoneUntilItIsClosed() {
        String key = createKey();
        try (Lease lease = getClientA().lock(key).tryAcquire().orElseThrow()) {
            lease.ensureValid();
            assertThat(lease.remaining()).isPositive().isLessThanOrEqualTo(store().lease());
            assertBusy(getClientB().lock(key));
            assertBusy(getClientA().lock(key));
            assertFree(getClientB().lock(createKey()));
        }
        assertFree(getClientB().lock(key));
    }

    @Test
    default void tokensRiseAcrossClientsAndFitADouble() {
        String key = createKey();
        List<Long> tokens = IntStream.range(0, 12)
                .mapToObj(i -> acquireAndRelease(getClient(i).lock(key)))
                .toList();
        assertThat(tokens).isSorted().doesNotHaveDuplicates().allMatch(token -> token > 0 && token < 1L << 53);
    }

    /** This is what lets an application change its store under a fence. */
    @Test
    default void aNewClientsTokensStartAtTheClock() {
        long micros = System.currentTimeMillis() * 1000;
        try (LockClient client = store().connect()) {
            long token = acquireAndRelease(client.lock(createKey()));
            assertThat(token).isBetween(micros, (System.currentTimeMillis() + 2000) * 1000);
        }
    }

    @Test
    default void exactlyOneOfSeveralSimultaneousTriesWins() {
        for (int round = 0; round < 8; round++) {
            String key = createKey();
            CyclicBarrier start = new CyclicBarrier(CLIENT_COUNT);
            List<Lease> winners = new CopyOnWriteArrayList<>();
            runInThreads(CLIENT_COUNT, thread -> {
                start.await();
                getClient(thread).lock(key).tryAcquire().ifPresent(winners::add);
            });
            winners.forEach(Lease::close);
            assertThat(winners).hasSize(1);
        }
    }

    @Test
    default void aClosedLeaseIsInvalidAndCannotReleaseItsSuccessor() {
        String key = createKey();
        AtomicInteger lossCount = new AtomicInteger();
        Lease first = getClientA().lock(key).acquire(TIMEOUT);
        first.onLost(lossCount::incrementAndGet);
        first.close();
        try (Lease second = getClientA().lock(key).acquire(TIMEOUT)) {
            first.close();
            result(first.closeAsync());
            assertThat(first.isValid()).isFalse();
            assertThat(first.remaining()).isZero();
            assertThatThrownBy(first::ensureValid).isInstanceOf(LockLostException.class);
            assertThat(second.isValid()).isTrue();
            assertBusy(getClientB().lock(key));
        }
        assertThat(lossCount).hasValue(0);
    }

    @Test
    default void aLeaseBelongsToNoThread() {
        String key = createKey();
        Task<Lease> acquirer = runInThread(() -> getClientA().lock(key).acquire(TIMEOUT));
        try (Lease lease = acquirer.result()) {
            assertRemainsTrue(store().lease(), lease::isValid);
        }
        assertFree(getClientB().lock(key));
    }

    @Test
    default void closeReleasesOnAnInterruptedThreadAndKeepsTheFlag() {
        String key = createKey();
        Lease lease = getClientA().lock(key).acquire(TIMEOUT);
        Thread.currentThread().interrupt();
        lease.close();
        assertThat(Thread.interrupted()).isTrue();
        assertFree(getClientB().lock(key));
    }

    @Test
    default void interruptedHoldersLeaveNoLockAndNoRenewal() {
        int threads = 8;
        String prefix = createKey();
        try (LockClient client = store().connect()) {
            runInBusyThreads(threads, thread -> {
                for (int round = 0; round < store().getBulkCycleCount() / threads; round++) {
                    Lease lease = client.lock(prefix + thread).acquire(TIMEOUT);
                    Thread.currentThread().interrupt();
                    lease.close();
                    assertThat(Thread.interrupted()).isTrue();
                }
            });
            long renewals = client.inspector().counts().renewals();
            assertRemainsTrue(store().lease(), () -> client.inspector().counts().renewals() == renewals);
            for (int thread = 0; thread < threads; thread++) {
                assertThat(getClientB().inspector().holders(prefix + thread)).isEmpty();
            }
        }
    }

    @Test
    default void aListenerThatThrowsHarmsNoOtherLease() {
        String key = createKey();
        AtomicInteger failureCount = new AtomicInteger();
        try (Lease unrelated = getClientA().lock(key).acquire(TIMEOUT)) {
            runInBusyThreads(5, thread -> {
                try (Lease expiring =
                        getClientA().lock(createKey()).holdAtMost(ofMillis(20)).acquire(TIMEOUT)) {
                    expiring.onLost(() -> {
                        failureCount.incrementAndGet();
                        throw new IllegalStateException("thrown by a listener");
                    });
                    for (int round = 0; round < store().getBulkCycleCount() / 50; round++) {
                        acquireAndRelease(getClientA().lock(createKey()));
                    }
                    awaitCondition().until(() -> failureCount.get() == 5);
                }
            });
            assertRemainsTrue(store().lease(), unrelated::isValid);
            assertBusy(getClientB().lock(key));
        }
    }

    @Test
    default void theStoreNamesTheHolder() {
        String key = createKey();
        try (Lease lease = getClientA().lock(key).acquire(TIMEOUT)) {
            assertThat(getClientB().inspector().holders(key)).singleElement().satisfies(holder -> {
                assertThat(holder.process()).startsWith(ProcessHandle.current().pid() + "@");
                assertThat(holder.shared()).isFalse();
                assertThat(holder.fencingToken()).isIn(0L, lease.fencingToken());
            });
            assertThat(getClientB().inspector().store().available()).isTrue();
        }
        awaitCondition().until(() -> getClientB().inspector().holders(key).isEmpty());
    }

    @Test
    default void closingAClientFailsItsWaitersAndReleasesItsLeases() {
        String key = createKey();
        LockClient client = store().connect();
        Lease lease = client.lock(key).acquire(TIMEOUT);
        Task<Lease> waiter = enqueueWaiter(
                client, key, () -> runInThread(() -> client.lock(key).acquire(TIMEOUT)));
        client.close();
        client.close();
        assertThat(lease.isValid()).isFalse();
        assertThatThrownBy(waiter::result).isInstanceOf(LockUnavailableException.class);
        assertThatThrownBy(client.lock(key)::tryAcquire).isInstanceOf(LockUnavailableException.class);
        assertFree(getClientB().lock(key));
        lease.close();
    }
}
