package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.runInThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.redlock.Lease;
import dev.redlock.LockInspector.Holder;
import dev.redlock.NamedLock;
import dev.redlock.spi.Capability;
import dev.redlock.testbed.TestConcurrency;
import dev.redlock.testbed.TestConcurrency.Task;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Many readers or one writer. */
interface SharedCases extends ContractSupport {

    @Test
    @RequiresCapability(Capability.SHARED)
    default void readersShareUntilTheLastOneLeaves() {
        String key = createKey();
        List<Lease> readers = Stream.of(getClientA(), getClientA(), getClientB())
                .map(client -> client.lock(key).shared().tryAcquire().orElseThrow())
                .toList();
        assertThat(getClientC().inspector().holders(key)).isNotEmpty().allMatch(Holder::shared);
        for (Lease reader : readers) {
            assertThatIllegalStateException().isThrownBy(reader::fencingToken);
            assertBusy(getClientA().lock(key));
            assertBusy(getClientC().lock(key));
            reader.close();
        }
        assertFree(getClientC().lock(key));
    }

    @Test
    @RequiresCapability(Capability.SHARED)
    default void aWriterKeepsReadersOutAndThenAllEnterTogether() {
        String key = createKey();
        List<NamedLock> sharedLocks = Stream.of(getClientA(), getClientB(), getClientB(), getClientC())
                .map(client -> client.lock(key).shared())
                .toList();
        Lease writer = getClientA().lock(key).acquire(TIMEOUT);
        sharedLocks.forEach(this::assertBusy);
        List<CompletableFuture<Lease>> waiting =
                sharedLocks.stream().map(lock -> lock.acquireAsync(TIMEOUT)).toList();
        writer.close();
        List<Lease> readers = waiting.stream().map(TestConcurrency::result).toList();
        assertThat(readers).allMatch(Lease::isValid);
        readers.forEach(Lease::close);
    }

    @Test
    @RequiresCapability(Capability.SHARED)
    default void aReadLeaseIsRenewed() {
        String key = createKey();
        try (Lease reader = getClientA().lock(key).shared().acquire(TIMEOUT)) {
            assertRemainsTrue(store().lease().multipliedBy(3).dividedBy(2), reader::isValid);
            assertBusy(getClientB().lock(key));
        }
    }

    @Test
    @RequiresCapability(Capability.SHARED)
    default void overlappingReadersStarveNoWriter() {
        String key = createKey();
        List<NamedLock> sharedLocks =
                List.of(getClientA().lock(key).shared(), getClientB().lock(key).shared());
        ExclusionChecker checker = new ExclusionChecker();
        AtomicInteger readCount = new AtomicInteger();
        AtomicInteger finishedWriterCount = new AtomicInteger();
        runInThreads(8, thread -> {
            if (thread < 2) {
                // One writer shares its client with readers, and one does not.
                try {
                    awaitCondition().until(() -> readCount.get() > 20);
                    for (int round = 0; round < 2; round++) {
                        try (Lease lease = getClient(2 * thread).lock(key).acquire(TIMEOUT)) {
                            checker.write(lease);
                        }
                    }
                } finally {
                    finishedWriterCount.incrementAndGet();
                }
            }
            while (thread >= 2 && finishedWriterCount.get() < 2) {
                try (Lease lease = sharedLocks.get(thread % 2).acquire(TIMEOUT)) {
                    checker.read();
                    LockSupport.parkNanos(thread * 5_000_000L);
                    checker.read();
                    lease.ensureValid();
                    readCount.incrementAndGet();
                }
            }
        });
        assertThat(checker.getWriteCount()).isEqualTo(4);
    }

    @Test
    @RequiresCapability(Capability.SHARED)
    default void anUpgradeFailsAtOnceAndNamesTheCause() {
        NamedLock lock = getClientA().lock(createKey()).reentrant();
        try (Lease reader = lock.shared().acquire(TIMEOUT)) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> lock.acquire(TIMEOUT))
                    .withMessageContaining("shared");
            reader.ensureValid();
        }
        assertFree(lock);
    }

    @Test
    @RequiresCapability(Capability.SHARED)
    default void aReentrantReaderIsNotBlockedByAWaitingWriter() {
        String key = createKey();
        NamedLock sharedLock = getClientA().lock(key).shared().reentrant();
        Lease outer = sharedLock.acquire(TIMEOUT);
        Task<Long> writer = enqueueWaiter(
                getClientB(),
                key,
                () -> runInThread(() -> acquireAndRelease(getClientB().lock(key))));
        assertFree(sharedLock);
        assertThat(writer.outcome()).isNotDone();
        outer.close();
        assertThat(writer.result()).isPositive();
    }

    @Test
    @RequiresCapability({Capability.SHARED, Capability.SEVERAL_KEYS})
    default void aSharedMultiKeyLockKeepsOnlyWritersOut() {
        List<String> keys = List.of(createKey(), createKey());
        try (Lease reader = getClientA().lock(keys).shared().acquire(TIMEOUT)) {
            for (String key : keys) {
                assertFree(getClientB().lock(key).shared());
                assertBusy(getClientB().lock(key));
            }
            reader.ensureValid();
        }
    }

    /** The key stays exclusive in the store, so no writer can come between the two leases. */
    @Test
    @RequiresCapability(Capability.SHARED)
    default void aDowngradeKeepsTheKeyExclusiveUntilTheReadLeaseCloses() {
        String key = createKey();
        NamedLock lock = getClientA().lock(key).reentrant();
        Lease writer = lock.acquire(TIMEOUT);
        try (Lease reader = lock.shared().tryAcquire().orElseThrow()) {
            writer.close();
            assertThat(writer.isValid()).isFalse();
            assertRemainsTrue(store().lease(), reader::isValid);
            assertBusy(getClientB().lock(key));
            assertBusy(getClientB().lock(key).shared());
        }
        assertFree(getClientB().lock(key));
    }
}
