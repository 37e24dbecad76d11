package dev.redlock.store.common;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testbed.TestConcurrency;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CallExecutorTest {
    private final CallExecutor executor = new CallExecutor("test", 2, Duration.ofSeconds(1));

    @AfterEach
    void shutDownExecutor() {
        executor.shutdownNow();
    }

    @Test
    void aBurstThatTakesLongerThanTheTimeoutSucceedsWithinTheConcurrencyLimit() {
        AtomicInteger runningCount = new AtomicInteger();
        List<CompletableFuture<Integer>> calls = submitCalls(300, () -> {
            int concurrentCount = runningCount.incrementAndGet();
            Thread.sleep(10);
            runningCount.decrementAndGet();
            return concurrentCount;
        });
        assertThat(calls).map(TestConcurrency::result).containsOnly(1, 2);
    }

    @Test
    void anOutageFailsAllCallsAndLeavesNoBacklog() {
        CountDownLatch outage = new CountDownLatch(1);
        AtomicInteger startedCount = new AtomicInteger();
        List<CompletableFuture<Integer>> calls = submitCalls(300, () -> {
            int count = startedCount.incrementAndGet();
            outage.await();
            return count;
        });
        assertThat(calls)
                .allSatisfy(call -> assertThat(call)
                        .failsWithin(TIMEOUT)
                        .withThrowableThat()
                        .withCauseInstanceOf(TimeoutException.class));
        outage.countDown();
        IntStream.range(0, 300).forEach(index -> result(executor.submit(List.of("key" + index), () -> index)));
        assertThat(startedCount).hasValue(2);
    }

    /** In an outage, the release of a claim that has written nothing still succeeds. */
    @Test
    void callsThatSucceedWithoutTheStoreDoNotKeepTheBacklogOfAnOutageWaiting() {
        AtomicInteger startedCount = new AtomicInteger();
        List<CompletableFuture<Integer>> calls = submitCalls(100, () -> {
            if (startedCount.incrementAndGet() % 2 == 0) {
                Thread.sleep(300);
                throw new TimeoutException();
            }
            return 0;
        });
        awaitCondition().until(() -> calls.stream().allMatch(CompletableFuture::isDone));
        assertThat(startedCount).hasValueLessThan(50);
    }

    @Test
    void callsForTheSameKeysRunInOrder() {
        AtomicInteger sequence = new AtomicInteger();
        List<CompletableFuture<Integer>> calls = IntStream.range(0, 1000)
                .mapToObj(_ -> executor.submit(List.of("key"), sequence::getAndIncrement))
                .toList();
        assertThat(calls).map(TestConcurrency::result).isSorted();
    }

    private List<CompletableFuture<Integer>> submitCalls(int count, Callable<Integer> call) {
        return IntStream.range(0, count)
                .mapToObj(index -> executor.submitWithTimeout(List.of("key" + index), call))
                .toList();
    }
}
