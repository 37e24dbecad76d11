package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.result;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.testbed.TestConcurrency;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@code acquireAsync}. */
interface AsyncCases extends ContractSupport {

    @Test
    default void asyncWaitersParkNoThreadAndAreAllGranted() {
        String key = createKey();
        int count = 2000;
        ExclusionChecker checker = new ExclusionChecker();
        Lease held = getClientA().lock(key).acquire(TIMEOUT);
        int threads = Thread.activeCount();
        List<CompletableFuture<Void>> waiters = IntStream.range(0, count)
                .mapToObj(i -> getClient(i).lock(key).acquireAsync(TIMEOUT).thenCompose(lease -> {
                    checker.write(lease);
                    return lease.closeAsync();
                }))
                .toList();
        // Other cases start threads meanwhile, but far fewer.
        assertThat(Thread.activeCount() - threads).isLessThan(count / 2);
        assertThat(checker.getWriteCount()).isZero();
        held.close();
        waiters.forEach(TestConcurrency::result);
        assertThat(checker.getWriteCount()).isEqualTo(count);
    }

    @Test
    default void anAsyncWaitEndsAsBusy() {
        String key = createKey();
        try (Lease held = result(getClientA().lock(key).acquireAsync(Duration.ZERO))) {
            CompletableFuture<Lease> waiter = getClientB().lock(key).acquireAsync(ofMillis(100));
            assertThatThrownBy(() -> result(waiter)).isInstanceOf(LockBusyException.class);
            held.ensureValid();
        }
    }

    @Test
    default void cancellingAtAnyMomentLeavesNothingHeld() {
        String key = createKey();
        Random random = new Random(4);
        for (int round = 0; round < 60; round++) {
            CompletableFuture<Lease> waiter = getClientA().lock(key).acquireAsync(TIMEOUT);
            LockSupport.parkNanos(1L << random.nextInt(10, 23));
            if (!waiter.cancel(false)) {
                result(waiter).close();
            }
        }
        assertThat(acquireAndRelease(getClientB().lock(key))).isPositive();
    }

    @Test
    default void aCallbackMayBlockOnTheSameClient() {
        String key = createKey();
        Lease held = getClientB().lock(key).acquire(TIMEOUT);
        CompletableFuture<Long> nested = getClientA()
                .lock(key)
                .acquireAsync(TIMEOUT)
                .thenApply(lease -> {
                    try (lease) {
                        return acquireAndRelease(getClientA().lock(createKey()));
                    }
                });
        held.close();
        assertThat(result(nested)).isPositive();
    }
}
