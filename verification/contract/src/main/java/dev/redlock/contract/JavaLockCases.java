package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockLostException;
import dev.redlock.NamedLock;
import dev.redlock.spi.Capability;
import dev.redlock.testbed.TestConcurrency.Task;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;

/** {@link Lock}'s contract, and reentrancy. */
interface JavaLockCases extends ContractSupport {

    @Test
    default void aJavaLockIsReentrantAndFreedByTheLastUnlock() {
        String key = createKey();
        Lock lock = getClientA().lock(key).asJavaLock();
        lock.lock();
        try {
            Lock sameKey = getClientA().lock(key).asJavaLock();
            assertThat(sameKey.tryLock()).isTrue();
            sameKey.unlock();
            assertThat(runInThread(lock::tryLock).result()).isFalse();
            assertThat(runInThread(() -> lock.tryLock(50, TimeUnit.MILLISECONDS))
                            .result())
                    .isFalse();
            assertThat(runInThread(() -> lock.tryLock(-1, TimeUnit.SECONDS)).result())
                    .isFalse();
            assertBusy(getClientB().lock(key));
        } finally {
            lock.unlock();
        }
        assertFree(getClientB().lock(key));
    }

    @Test
    default void onlyTheHolderUnlocks() {
        String key = createKey();
        Lock lock = getClientA().lock(key).asJavaLock();
        assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
        assertThatThrownBy(lock::newCondition).isInstanceOf(UnsupportedOperationException.class);
        lock.lock();
        try {
            assertThat(runInThread(() -> catchThrowable(lock::unlock)).result())
                    .isInstanceOf(IllegalMonitorStateException.class);
            assertBusy(getClientB().lock(key));
        } finally {
            lock.unlock();
        }
    }

    @Test
    default void lockWaitsThroughAnInterruptAndLockInterruptiblyDoesNot() {
        String key = createKey();
        Lock lock = getClientB().lock(key).asJavaLock();
        Lease held = getClientA().lock(key).acquire(TIMEOUT);
        Task<Boolean> uninterruptible = enqueueWaiter(
                getClientB(),
                key,
                () -> runInThread(() -> {
                    lock.lock();
                    try {
                        assertThat(held.isValid()).isFalse();
                        return Thread.interrupted();
                    } finally {
                        lock.unlock();
                    }
                }));
        Task<Boolean> interruptible = enqueueWaiter(
                getClientB(),
                key,
                () -> runInThread(() -> {
                    assertThatThrownBy(lock::lockInterruptibly).isInstanceOf(InterruptedException.class);
                    return Thread.interrupted();
                }));
        uninterruptible.thread().interrupt();
        interruptible.thread().interrupt();
        assertThat(interruptible.result())
                .as("the flag after InterruptedException")
                .isFalse();
        held.close();
        assertThat(uninterruptible.result()).as("the flag after lock()").isTrue();
    }

    @Test
    default void anInterruptOnEntryStopsOnlyTheInterruptibleCalls() {
        Lock lock = getClientA().lock(createKey()).asJavaLock();
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> lock.tryLock(1, TimeUnit.SECONDS)).isInstanceOf(InterruptedException.class);
        Thread.currentThread().interrupt();
        boolean taken = lock.tryLock();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(taken).isTrue();
        lock.unlock();
    }

    @Test
    default void unlockReportsALostLease() {
        String key = createKey();
        Lock lock = getClientA().lock(key).holdAtMost(ofMillis(100)).asJavaLock();
        assertThat(lock.tryLock()).isTrue();
        acquireAndRelease(getClientB().lock(key));
        assertThatThrownBy(lock::unlock).isInstanceOf(LockLostException.class);
        assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
    }

    @Test
    default void aDeadThreadsLockIsReportedAndFreed() {
        String key = createKey();
        try (LockClient client = store().connect()) {
            Lock lock = client.lock(key).asJavaLock();
            assertThat(runInThread(() -> lock.tryLock(1, TimeUnit.MINUTES)).result())
                    .isTrue();
            acquireAndRelease(getClientB().lock(key));
            assertThat(client.inspector().counts().losses()).isEqualTo(1);
        }
    }

    @Test
    @RequiresCapability(Capability.SEVERAL_KEYS)
    default void aReentrantMultiKeyLockJoinsHeldKeysAndAcquiresTheRest() {
        String x = createKey();
        String y = createKey();
        NamedLock multiKeyLock = getClientA().lock(List.of(x, y)).reentrant();
        try (Lease outer = getClientA().lock(x).reentrant().acquire(TIMEOUT)) {
            try (Lease inner = multiKeyLock.tryAcquire().orElseThrow()) {
                assertThat(inner.fencingToken(x)).isEqualTo(outer.fencingToken());
                assertBusy(getClientB().lock(y));
            }
            assertFree(getClientB().lock(y));
            assertBusy(getClientB().lock(x));
        }
        assertFree(getClientB().lock(x));
    }
}
