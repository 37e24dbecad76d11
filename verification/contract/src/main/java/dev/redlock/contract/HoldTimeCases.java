package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.runInThreads;
import static dev.redlock.testbed.TestConcurrency.since;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.NamedLock;
import dev.redlock.spi.Capability;
import dev.redlock.testbed.TestConcurrency.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code holdAtLeast} and {@code holdAtMost}. */
interface HoldTimeCases extends ContractSupport {

    @Test
    @RequiresCapability(Capability.HOLD_AT_LEAST)
    default void holdAtLeastExcludesEveryoneAfterTheRelease() {
        String key = createKey();
        Duration reservation = ofMillis(1500);
        long startNanos = System.nanoTime();
        Lease job = getClientA().lock(key).holdAtLeast(reservation).acquire(TIMEOUT);
        List<Task<Duration>> laterCallers = Stream.of(getClientA(), getClientB())
                .map(client -> runInThread(() -> {
                    assertThat(acquireAndRelease(client.lock(key))).isGreaterThan(job.fencingToken());
                    return since(startNanos);
                }))
                .toList();
        job.close();
        assertThat(job.isValid()).isFalse();
        laterCallers.forEach(waiter -> assertThat(waiter.result()).isGreaterThanOrEqualTo(reservation));
    }

    @Test
    @RequiresCapability(Capability.HOLD_AT_LEAST)
    default void holdAtLeastSurvivesTheHoldersExit() {
        assertReservationSurvives(remote -> remote.client().close());
    }

    @Test
    @RequiresCapability(Capability.HOLD_AT_LEAST)
    default void holdAtLeastSurvivesTheHoldersCrash() {
        assertReservationSurvives(PartitionableClient::cut);
    }

    private void assertReservationSurvives(Consumer<PartitionableClient> end) {
        String key = createKey();
        Duration reservation = store().lease().multipliedBy(2);
        try (PartitionableClient remote = connectPartitionable()) {
            long startNanos = System.nanoTime();
            Lease job = remote.client().lock(key).holdAtLeast(reservation).acquire(TIMEOUT);
            end.accept(remote);
            assertThat(acquireAndRelease(getClientB().lock(key))).isGreaterThan(job.fencingToken());
            assertThat(since(startNanos)).isGreaterThanOrEqualTo(reservation);
        }
    }

    @Test
    @RequiresCapability(Capability.HOLD_AT_LEAST)
    default void holdAtLeastNeitherEndsNorExtendsALongerHold() {
        String key = createKey();
        try (Lease job = getClientA().lock(key).holdAtLeast(ofMillis(100)).acquire(TIMEOUT)) {
            assertRemainsTrue(store().lease().plusMillis(200), job::isValid);
            assertBusy(getClientB().lock(key));
        }
        assertFree(getClientB().lock(key));
    }

    @Test
    default void holdAtMostLosesTheLeaseAndFreesTheLock() {
        String key = createKey();
        Duration limit = ofMillis(400);
        AtomicInteger lossCount = new AtomicInteger();
        long startNanos = System.nanoTime();
        try (Lease overdue = getClientA().lock(key).holdAtMost(limit).acquire(TIMEOUT)) {
            overdue.onLost(lossCount::incrementAndGet);
            assertThat(overdue.remaining()).isLessThanOrEqualTo(limit);
            try (Lease next = getClientB().lock(key).acquire(TIMEOUT)) {
                assertThat(overdue.isValid()).isFalse();
                assertThat(since(startNanos)).isGreaterThanOrEqualTo(limit);
                assertThat(next.fencingToken()).isGreaterThan(overdue.fencingToken());
            }
            overdue.onLost(lossCount::incrementAndGet);
            awaitCondition().until(() -> lossCount.get() == 2);
        }
    }

    @Test
    @RequiresCapability(Capability.HOLD_AT_LEAST)
    default void aNestedHoldAtLeastSurvivesTheHoldersCrash() {
        String key = createKey();
        Duration reservation = store().lease().multipliedBy(2);
        try (PartitionableClient remote = connectPartitionable()) {
            NamedLock lock = remote.client().lock(key).reentrant();
            Lease outer = lock.acquire(TIMEOUT);
            long startNanos = System.nanoTime();
            lock.holdAtLeast(reservation).acquire(TIMEOUT);
            // A shorter reservation must not replace the longer one.
            lock.holdAtLeast(ofMillis(1)).acquire(TIMEOUT);
            remote.cut();
            assertThat(acquireAndRelease(getClientB().lock(key))).isGreaterThan(outer.fencingToken());
            assertThat(since(startNanos)).isGreaterThanOrEqualTo(reservation);
        }
    }

    @Test
    @RequiresCapability(Capability.HOLD_AT_LEAST)
    default void aHoldAtLeastThatIsNotGrantedReservesNothing() {
        String key = createKey();
        try (Lease _ = getClientA().lock(key).acquire(TIMEOUT)) {
            assertBusy(getClientB().lock(key).holdAtLeast(Duration.ofHours(23)));
        }
        assertThat(acquireAndRelease(getClientC().lock(key))).isPositive();
    }

    @Test
    @RequiresCapability(Capability.HOLD_AT_LEAST)
    default void aHoldAtLeastIsWithdrawnIfItsCallerNeverGetsTheLease() {
        try (PartitionableClient remote = connectPartitionable()) {
            remote.delay(ofMillis(100));
            // The cancellation comes at a different step each time. If it comes after the last, the lock stays
            // reserved.
            runInThreads(6, step -> {
                String key = createKey();
                Duration reservation = store().lease().multipliedBy(3);
                long startNanos = System.nanoTime();
                CompletableFuture<Lease> future =
                        remote.client().lock(key).holdAtLeast(reservation).acquireAsync(TIMEOUT);
                awaitCondition()
                        .until(() -> !getClientB().inspector().holders(key).isEmpty());
                LockSupport.parkNanos(step * 50_000_000L);
                if (future.cancel(false)) {
                    acquireAndRelease(getClientB().lock(key));
                    assertThat(since(startNanos)).isLessThan(reservation);
                } else {
                    result(future).close();
                    assertBusy(getClientB().lock(key));
                }
            });
        }
    }
}
