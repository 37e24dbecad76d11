package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.runInThreads;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.NamedLock;
import dev.redlock.spi.Capability;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** All of the keys or none. */
interface MultiKeyCases extends ContractSupport {

    @Test
    @RequiresCapability(Capability.SEVERAL_KEYS)
    default void aMultiKeyLockConflictsWithEachOfItsKeys() {
        String x = createKey();
        String y = createKey();
        NamedLock multiKeyLock = getClientA().lock(List.of(y, x, y));
        long before = Math.max(
                acquireAndRelease(getClientB().lock(x)),
                acquireAndRelease(getClientC().lock(y)));
        Lease lease = multiKeyLock.acquire(TIMEOUT);
        assertThat(lease.fencingToken()).isGreaterThan(before).isEqualTo(lease.fencingToken(x));
        for (LockClient client : List.of(getClientA(), getClientB())) {
            assertBusy(client.lock(x));
            assertBusy(client.lock(y));
            assertBusy(client.lock(List.of(y, createKey())));
        }
        lease.close();
        assertThat(acquireAndRelease(getClientB().lock(x))).isGreaterThan(lease.fencingToken());
        assertThat(acquireAndRelease(getClientB().lock(y))).isGreaterThan(lease.fencingToken());
    }

    @Test
    @RequiresCapability(Capability.SEVERAL_KEYS)
    default void aRefusedMultiKeyLockHoldsNoneOfItsKeys() {
        String prefix = createKey();
        NamedLock multiKeyLock = getClientB().lock(List.of(prefix + 1, prefix + 2, prefix + 3));
        try (Lease middle = getClientA().lock(prefix + 2).acquire(TIMEOUT)) {
            assertBusy(multiKeyLock);
            assertFree(getClientC().lock(prefix + 1));
            assertFree(getClientC().lock(prefix + 3));
            assertThatThrownBy(() -> multiKeyLock.acquire(ofMillis(200))).isInstanceOf(LockBusyException.class);
            acquireAndRelease(getClientC().lock(prefix + 1));
            acquireAndRelease(getClientC().lock(prefix + 3));
            middle.ensureValid();
        }
    }

    @Test
    @RequiresCapability(Capability.SEVERAL_KEYS)
    default void multiKeyLocksInOppositeOrderDoNotDeadlock() {
        String x = createKey();
        String y = createKey();
        List<NamedLock> multiKeyLocks =
                List.of(getClientA().lock(List.of(x, y)), getClientB().lock(List.of(y, x)));
        ExclusionChecker checker = new ExclusionChecker();
        runInThreads(4, thread -> {
            for (int round = 0; round < 15; round++) {
                try (Lease lease = multiKeyLocks.get(thread % 2).acquire(TIMEOUT)) {
                    checker.write(lease);
                }
            }
        });
        assertThat(checker.getWriteCount()).isEqualTo(60);
    }

    @Test
    @RequiresCapability(Capability.SEVERAL_KEYS)
    default void overlappingMultiKeyLocksAndSingleKeysExcludeEachOther() {
        String prefix = createKey();
        assertFree(getClientA().lock(List.of(prefix + 0, prefix + 1)));
        List<ExclusionChecker> stock =
                Stream.generate(ExclusionChecker::new).limit(5).toList();
        runInThreads(6, thread -> {
            Random random = new Random(thread);
            for (int round = 0; round < 10; round++) {
                List<Integer> items = random.ints(1 + random.nextInt(3), 0, stock.size())
                        .distinct()
                        .boxed()
                        .toList();
                List<String> keys = items.stream().map(item -> prefix + item).toList();
                try (Lease lease = getClient(thread).lock(keys).acquire(TIMEOUT)) {
                    items.forEach(item -> stock.get(item).write(lease));
                }
            }
        });
        assertThat(stock).allMatch(item -> item.getWriteCount() > 0);
    }

    @Test
    @RequiresCapability(Capability.SEVERAL_KEYS)
    default void aMultiKeyLockMayHaveAThousandKeys() {
        String prefix = createKey();
        List<String> keys = IntStream.range(0, 1000).mapToObj(i -> prefix + i).toList();
        try (LockClient client = store().connect();
                Lease lease = client.lock(keys).acquire(TIMEOUT)) {
            assertBusy(getClientB().lock(prefix + 0));
            assertBusy(getClientB().lock(prefix + 999));
            lease.ensureValid();
        }
        acquireAndRelease(getClientB().lock(prefix + 500));
    }

    @Test
    @RequiresCapability(Capability.SEVERAL_KEYS)
    default void nestingInSortedOrderDoesNotDeadlockWithAMultiKeyWaiter() {
        String prefix = createKey();
        List<String> keys =
                IntStream.range(0, 6).mapToObj(index -> prefix + index).toList();
        Deque<Lease> nested =
                new ArrayDeque<>(List.of(getClientA().lock(keys.getFirst()).acquire(TIMEOUT)));
        CompletableFuture<Lease> waiter = enqueueWaiter(
                getClientB(), keys.getFirst(), () -> getClientB().lock(keys).acquireAsync(TIMEOUT));
        try {
            for (String key : keys.subList(1, keys.size())) {
                nested.push(getClientA().lock(key).acquire(TIMEOUT.dividedBy(3)));
            }
            assertThat(waiter).isNotDone();
        } finally {
            nested.forEach(Lease::close);
            result(waiter).close();
        }
    }

    @Test
    @RequiresCapability(Capability.SEVERAL_KEYS)
    default void aMultiKeyWaiterIsNotStarvedByCallersOfItsSingleKeys() {
        List<String> keys = List.of(createKey(), createKey());
        AtomicInteger singleKeyGrantCount = new AtomicInteger();
        AtomicBoolean done = new AtomicBoolean();
        runInThreads(3, thread -> {
            if (thread == 2) {
                try {
                    awaitCondition().until(() -> singleKeyGrantCount.get() > 4);
                    assertThat(acquireAndRelease(getClientC().lock(keys))).isPositive();
                } finally {
                    done.set(true);
                }
            }
            while (!done.get()) {
                try (Lease _ = getClient(thread).lock(keys.get(thread)).acquire(TIMEOUT)) {
                    singleKeyGrantCount.incrementAndGet();
                    LockSupport.parkNanos(20_000_000);
                }
            }
        });
    }
}
