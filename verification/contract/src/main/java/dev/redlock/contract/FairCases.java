package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.since;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.LockException;
import dev.redlock.NamedLock;
import dev.redlock.spi.Capability;
import dev.redlock.testbed.TestConcurrency.Task;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** First come, first served. */
interface FairCases extends ContractSupport {

    @Test
    @RequiresCapability(Capability.FAIR)
    default void fairWaitersAreGrantedInOrderAcrossThreadsAndClients() {
        String key = createKey();
        Lease held = getClientA().lock(key).fair().acquire(TIMEOUT);
        List<Task<Long>> waiters = IntStream.of(0, 1, 1, 0, 2, 0, 0, 1, 3, 2)
                .mapToObj(this::getClient)
                .map(client -> enqueueWaiter(
                        client,
                        key,
                        () -> runInThread(
                                () -> acquireAndRelease(client.lock(key).fair()))))
                .toList();
        held.close();
        assertThat(waiters.stream().map(Task::result).toList()).isSorted().doesNotHaveDuplicates();
    }

    @Test
    @RequiresCapability(Capability.FAIR)
    default void aFairWaiterKeepsItsPositionForLongerThanALease() {
        String key = createKey();
        Lease held = getClientA().lock(key).fair().acquire(TIMEOUT);
        Task<Long> first = enqueueWaiter(
                getClientB(),
                key,
                () -> runInThread(() -> acquireAndRelease(getClientB().lock(key).fair())));
        assertRemainsTrue(store().lease().plusMillis(200), held::isValid);
        Task<Long> second = enqueueWaiter(
                getClientC(),
                key,
                () -> runInThread(() -> acquireAndRelease(getClientC().lock(key).fair())));
        held.close();
        assertThat(first.result()).isLessThan(second.result());
    }

    @Test
    @RequiresCapability(Capability.FAIR)
    default void fairWaitersThatStopWaitingBlockNobody() {
        String key = createKey();
        Lease held = getClientA().lock(key).fair().acquire(TIMEOUT);
        NamedLock lock = getClientB().lock(key).fair();
        Task<Lease> interrupted = enqueueWaiter(getClientB(), key, () -> runInThread(() -> lock.acquire(TIMEOUT)));
        CompletableFuture<Lease> cancelled = enqueueWaiter(getClientB(), key, () -> lock.acquireAsync(TIMEOUT));
        assertThatThrownBy(() -> getClientC().lock(key).fair().acquire(ofMillis(200)))
                .isInstanceOf(LockBusyException.class);
        interrupted.thread().interrupt();
        cancelled.cancel(false);
        assertThatThrownBy(interrupted::result).isInstanceOf(LockException.class);
        // Round trips behind the withdrawals, so that a try that does not wait finds the queue empty.
        for (LockClient client : List.of(getClientB(), getClientC(), getClientB(), getClientC())) {
            acquireAndRelease(client.lock(createKey()));
        }
        held.close();
        assertFree(getClient(3).lock(key).fair());
    }

    @Test
    @RequiresCapability(Capability.FAIR)
    default void crashedWaitersBlockOthersForAboutOneLeaseInTotal() {
        String key = createKey();
        Lease held = getClientA().lock(key).fair().acquire(TIMEOUT);
        try (PartitionableClient crashing = connectPartitionable()) {
            LockClient crashingClient = crashing.client();
            List<CompletableFuture<Lease>> crashedWaiters = IntStream.range(0, 4)
                    .mapToObj(i -> enqueueWaiter(
                            crashingClient,
                            key,
                            () -> crashingClient.lock(key).fair().acquireAsync(TIMEOUT)))
                    .toList();
            Task<Long> survivor = enqueueWaiter(
                    getClientB(),
                    key,
                    () -> runInThread(
                            () -> acquireAndRelease(getClientB().lock(key).fair())));
            crashing.cut();
            long startNanos = System.nanoTime();
            held.close();
            assertThat(survivor.result()).isGreaterThan(held.fencingToken());
            assertThat(since(startNanos)).isLessThan(store().lease().multipliedBy(3));
            crashedWaiters.forEach(waiter -> waiter.cancel(false));
        }
    }
}
