package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.runInBusyThreads;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.LockException;
import dev.redlock.NamedLock;
import dev.redlock.spi.Capability;
import dev.redlock.testbed.TestConcurrency;
import dev.redlock.testbed.TestConcurrency.Task;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Bursts, random workloads and misbehaving callers. */
interface LoadCases extends ContractSupport {

    @Test
    default void everyAttemptOfABurstGetsAValidLease() {
        String prefix = createKey();
        runInBusyThreads(1, _ -> {
            try (PartitionableClient remote = connectPartitionable()) {
                remote.delay(Duration.ofMillis(10));
                List<CompletableFuture<Boolean>> burst = IntStream.range(0, store().getBulkCycleCount() / 2)
                        .mapToObj(index -> remote.client()
                                .lock(prefix + index)
                                .acquireAsync(Duration.ZERO)
                                .thenCompose(lease -> {
                                    boolean valid = lease.isValid();
                                    return lease.closeAsync().thenApply(_ -> valid);
                                }))
                        .toList();
                assertThat(burst.stream().filter(TestConcurrency::result).count())
                        .isEqualTo(burst.size());
            }
        });
    }

    @Test
    default void interruptsAtRandomTimesLeaveNoLock() {
        String key = createKey();
        AtomicInteger interruptCount = new AtomicInteger();
        AtomicInteger grantCount = new AtomicInteger();
        Task<Boolean> caller = runInThread(() -> {
            while (interruptCount.get() < 20 || grantCount.get() < 20) {
                try {
                    getClientA().lock(key).acquire(TIMEOUT).close();
                    grantCount.incrementAndGet();
                } catch (LockException e) {
                    assertThat(e).hasCauseInstanceOf(InterruptedException.class);
                    interruptCount.incrementAndGet();
                }
                var _ = Thread.interrupted();
            }
            return true;
        });
        Random random = new Random(1);
        while (!caller.outcome().isDone()) {
            caller.thread().interrupt();
            LockSupport.parkNanos(1L << random.nextInt(14, 28));
        }
        assertThat(caller.result()).isTrue();
        assertThat(acquireAndRelease(getClientB().lock(key))).isPositive();
    }

    @Test
    @RequiresCapability({Capability.FAIR, Capability.SHARED, Capability.SEVERAL_KEYS})
    default void aRandomMixOfLocksAndCancellationsLeavesEveryKeyFree() {
        String prefix = createKey();
        runInBusyThreads(6, thread -> {
            Random random = new Random(thread);
            for (int round = 0; round < 15; round++) {
                NamedLock lock = getClient(thread % 3)
                        .lock(random.ints(1 + random.nextInt(3), 0, 4)
                                .mapToObj(index -> prefix + index)
                                .toList());
                lock = random.nextBoolean() ? lock.fair() : lock;
                acquireInRandomWay(random.nextInt(3) == 0 ? lock.shared() : lock, random);
            }
        });
        List<String> keys =
                IntStream.range(0, 4).mapToObj(index -> prefix + index).toList();
        assertThat(acquireAndRelease(getClient(3).lock(keys))).isPositive();
    }

    private static void acquireInRandomWay(NamedLock lock, Random random) {
        switch (random.nextInt(4)) {
            case 0 -> lock.tryAcquire().ifPresent(Lease::close);
            case 1 -> {
                CompletableFuture<Lease> future = lock.acquireAsync(TIMEOUT);
                if (!future.cancel(false)) {
                    result(future).close();
                }
            }
            case 2 -> {
                try {
                    lock.acquire(Duration.ofMillis(random.nextInt(5))).close();
                } catch (LockBusyException timedOut) {
                    // A timeout is one of the ways in which a wait ends.
                }
            }
            default -> lock.acquire(TIMEOUT).close();
        }
    }

    @Test
    default void virtualThreadsExcludeEachOther() {
        String key = createKey();
        AtomicInteger counter = new AtomicInteger();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int index = 0; index < 100; index++) {
                Lock lock = getClient(index % 2).lock(key).asJavaLock();
                threads.execute(() -> {
                    lock.lock();
                    try {
                        int value = counter.get();
                        LockSupport.parkNanos(100_000);
                        counter.set(value + 1);
                    } finally {
                        lock.unlock();
                    }
                });
            }
        }
        assertThat(counter).hasValue(100);
    }

    @Test
    default void callbacksThatBlockDoNotDelayARenewal() {
        String key = createKey();
        int callbackCount = 40;
        Semaphore blocker = new Semaphore(0);
        try (LockClient client = store().connect();
                Lease lease = client.lock(key).acquire(TIMEOUT)) {
            try {
                for (int index = 0; index < callbackCount; index++) {
                    NamedLock lock = client.lock(key + index);
                    Lease expiring = lock.holdAtMost(Duration.ofMillis(50)).acquire(TIMEOUT);
                    // On a lease that is already lost, onLost would run the callback on the calling thread.
                    Thread.ofPlatform().daemon().start(() -> expiring.onLost(blocker::acquireUninterruptibly));
                    Thread.ofPlatform().daemon().start(() -> {
                        var _ = lock.acquireAsync(TIMEOUT).thenRun(blocker::acquireUninterruptibly);
                    });
                }
                awaitCondition().until(() -> blocker.getQueueLength() > callbackCount);
                assertRemainsTrue(store().lease().plusMillis(500), lease::isValid);
                assertBusy(getClientB().lock(key));
            } finally {
                blocker.release(2 * callbackCount);
            }
        }
    }
}
