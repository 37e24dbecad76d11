package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.since;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockException;
import dev.redlock.LockUnavailableException;
import dev.redlock.NamedLock;
import dev.redlock.spi.Capability;
import dev.redlock.testbed.TestConcurrency.Task;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A network that fails between one client and the store. */
interface FaultCases extends ContractSupport {

    @Test
    default void aPartitionedHolderReadsInvalidBeforeAnotherAcquires() {
        String key = createKey();
        AtomicInteger lossCount = new AtomicInteger();
        try (PartitionableClient remote = connectPartitionable()) {
            Lease old = remote.client().lock(key).acquire(TIMEOUT);
            old.onLost(lossCount::incrementAndGet);
            remote.cut();
            long startNanos = System.nanoTime();
            try (Lease next = getClientB().lock(key).acquire(TIMEOUT)) {
                assertThat(old.isValid()).isFalse();
                assertThat(since(startNanos)).isLessThan(store().lease().multipliedBy(3));
                assertThat(next.fencingToken()).isGreaterThan(old.fencingToken());
                awaitCondition().until(() -> lossCount.get() > 0);

                remote.heal();
                acquireAndRelease(remote.client().lock(createKey()));
                assertThat(old.isValid()).isFalse();
                old.close();
                assertBusy(getClientC().lock(key));
                assertThat(next.isValid()).isTrue();
            }
            assertThat(lossCount).hasValue(1);
        }
    }

    @Test
    default void aHolderSurvivesADroppedRenewal() {
        String key = createKey();
        try (PartitionableClient remote = connectPartitionable();
                Lease lease = remote.client().lock(key).acquire(TIMEOUT)) {
            remote.cut();
            assertRemainsTrue(store().getRenewalInterval().plusMillis(50), lease::isValid);
            remote.heal();
            assertRemainsTrue(store().lease().multipliedBy(3), lease::isValid);
            assertBusy(getClientB().lock(key));
        }
    }

    @Test
    default void anOutageIsNeverReportedAsBusyAndAcquireWaitsThroughIt() {
        try (PartitionableClient remote = connectPartitionable()) {
            NamedLock lock = remote.client().lock(createKey());
            Lease held = remote.client().lock(createKey()).acquire(TIMEOUT);
            remote.cut();
            List<Task<Throwable>> refused = Stream.<Runnable>of(
                            () -> remote.client().lock(createKey()).tryAcquire(),
                            () -> remote.client().lock(createKey()).acquire(ofMillis(200)),
                            () -> remote.client().inspector().holders(createKey()))
                    .map(call -> runInThread(() -> catchThrowable(call::run)))
                    .toList();
            Task<Long> longWaiter = runInThread(() -> acquireAndRelease(lock));
            held.close();
            refused.forEach(call -> assertThat(call.result()).isInstanceOf(LockUnavailableException.class));
            awaitCondition().until(() -> !remote.client().inspector().store().available());
            assertThat(longWaiter.outcome()).isNotDone();
            remote.heal();
            assertThat(longWaiter.result()).isPositive();
            awaitCondition().until(() -> remote.client().inspector().store().available());
        }
    }

    @Test
    default void anInterruptBeforeTheGrantArrivesReleasesIt() {
        try (PartitionableClient remote = connectPartitionable()) {
            remote.delay(ofMillis(200));
            // On a slow machine the response can arrive before the interrupt, and then the case is tried again.
            awaitCondition().until(() -> {
                String key = createKey();
                Task<Lease> acquirer = acquireUntilRecorded(remote, key);
                acquirer.thread().interrupt();
                Throwable failure = catchThrowable(() -> acquirer.result().close());
                acquireAndRelease(getClientB().lock(key));
                return failure != null && failure.getClass() == LockException.class;
            });
        }
    }

    @Test
    default void oneReleaseFreesALockWhoseFirstReplyWasLost() {
        String key = createKey();
        try (PartitionableClient remote = connectPartitionable()) {
            remote.delay(ofMillis(200));
            Task<Lease> acquirer = acquireUntilRecorded(remote, key);
            remote.heal();
            acquirer.result().close();
            // The remote client keeps running, so an orphaned record of its claim could block this forever.
            assertThat(acquireAndRelease(getClientB().lock(key)))
                    .isGreaterThan(acquirer.result().fencingToken());
        }
    }

    @Test
    default void aWaiterIsGrantedAfterItsConnectionsAreDropped() {
        String key = createKey();
        Lease held = getClientA().lock(key).acquire(TIMEOUT);
        try (PartitionableClient remote = connectPartitionable()) {
            LockClient client = remote.client();
            CompletableFuture<Lease> waiter =
                    enqueueWaiter(client, key, () -> client.lock(key).acquireAsync(TIMEOUT));
            // The notification of the release is lost.
            remote.cut();
            held.close();
            remote.heal();
            try (Lease next = result(waiter)) {
                assertThat(next.fencingToken()).isGreaterThan(held.fencingToken());
            }
        }
    }

    @Test
    default void aReleaseDuringAnOutageFreesTheLockAlthoughItsClientKeepsRunning() {
        String key = createKey();
        try (PartitionableClient remote = connectPartitionable()) {
            Lease lease = remote.client().lock(key).acquire(TIMEOUT);
            remote.cut();
            CompletableFuture<Void> release = lease.closeAsync();
            awaitCondition().until(() -> remote.client().inspector().counts().held() == 0);
            remote.heal();
            result(release);
            assertThat(acquireAndRelease(getClientB().lock(key))).isGreaterThan(lease.fencingToken());
        }
    }

    @Test
    default void aCloseOnAnInterruptedThreadReturnsOnlyOnceTheLockIsFree() {
        String key = createKey();
        try (PartitionableClient remote = connectPartitionable()) {
            Lease lease = remote.client().lock(key).acquire(TIMEOUT);
            remote.delay(ofMillis(200));
            Thread.currentThread().interrupt();
            lease.close();
            assertThat(Thread.interrupted()).isTrue();
            assertFree(getClientB().lock(key));
        }
    }

    @Test
    default void closingAClientDuringAnOutageReturnsAndEndsItsLeasesAndWaits() {
        String key = createKey();
        try (PartitionableClient remote = connectPartitionable()) {
            LockClient client = remote.client();
            Lease lease = client.lock(key).acquire(TIMEOUT);
            CompletableFuture<Lease> waiter =
                    enqueueWaiter(client, key, () -> client.lock(key).acquireAsync(TIMEOUT));
            remote.cut();
            long startNanos = System.nanoTime();
            client.close();
            assertThat(since(startNanos)).isLessThan(store().lease().multipliedBy(2));
            assertThat(lease.isValid()).isFalse();
            assertThatThrownBy(() -> result(waiter)).isInstanceOf(LockUnavailableException.class);
            assertThat(acquireAndRelease(getClientB().lock(key))).isGreaterThan(lease.fencingToken());
        }
    }

    @Test
    @RequiresCapability({Capability.SHARED, Capability.SEVERAL_KEYS})
    default void aCrashedClientsEntriesExpireAndNoOthers() {
        String prefix = createKey();
        List<String> keys =
                IntStream.range(0, 50).mapToObj(index -> prefix + index).toList();
        try (Lease survivor = getClientA().lock(prefix).acquire(TIMEOUT);
                PartitionableClient remote = connectPartitionable()) {
            LockClient client = remote.client();
            client.lock(keys).acquire(TIMEOUT);
            client.lock(prefix + "read").shared().acquire(TIMEOUT);
            var _ = enqueueWaiter(client, prefix, () -> client.lock(prefix).acquireAsync(TIMEOUT));
            remote.cut();
            acquireAndRelease(getClientB().lock(keys));
            acquireAndRelease(getClientB().lock(prefix + "read"));
            survivor.ensureValid();
        }
    }

    private Task<Lease> acquireUntilRecorded(PartitionableClient remote, String key) {
        Task<Lease> acquirer = runInThread(() -> remote.client().lock(key).acquire(TIMEOUT));
        awaitCondition().until(() -> !getClientB().inspector().holders(key).isEmpty());
        return acquirer;
    }
}
