package dev.redlock.spring.internal.invocation;

import static dev.redlock.spring.TestApp.awaitInterrupt;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.LockException;
import dev.redlock.LockLostException;
import dev.redlock.LockUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.OnBusy;
import dev.redlock.spring.TestApp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class BlockingCallsTest {
    private static final Callable<Object> MUST_NOT_RUN = () -> {
        throw new AssertionError("The body ran");
    };

    private static TestApp app;
    private static Service service;
    private static List<String> events;

    @BeforeAll
    static void start() {
        app = new TestApp()
                .properties("redlock.wait-time=20ms", "long-wait=30s")
                .with(context -> context.registerBean("second", LockClient.class, Redlock::inMemory))
                .start(Service.class, RecordingObserver.class);
        service = app.getBean(Service.class);
        events = app.getBean(RecordingObserver.class).events;
    }

    @AfterEach
    void assertNothingIsHeld() {
        app.store.setReachable(true);
        events.clear();
        assertThat(Thread.interrupted()).as("a leaked interrupt").isFalse();
        assertThatIllegalStateException().isThrownBy(CurrentLease::get);
        awaitCondition().until(() -> app.getHeldKeys().isEmpty());
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void theLockIsHeldForTheBodyAndFreeOnReturn() throws Exception {
        assertThat(service.run("a", () -> app.isFree("job:a"))).isFalse();
        assertThat(app.isFree("job:a")).isTrue();
        assertThat(events).containsExactly("job acquired", "job released");
    }

    @Test
    void theMethodsOwnExceptionPassesUnchanged() {
        IOException own = new IOException();
        assertThatThrownBy(() -> service.run("a", () -> {
                    throw own;
                }))
                .isSameAs(own);
        assertThat(events).containsExactly("job acquired", "job released IOException");
    }

    @Test
    void aBusyLockThrowsAfterTheDefaultWait() {
        try (Lease _ = app.holdAsOther("job:a")) {
            assertThatThrownBy(() -> service.run("a", MUST_NOT_RUN)).isInstanceOf(LockBusyException.class);
        }
        assertThat(events).containsExactly("job BUSY");
    }

    @Test
    void aWaitFromAPlaceholderOutlastsTheHolder() {
        Lease lease = app.holdAsOther("job:a");
        CompletableFuture<Long> token =
                runInThread(() -> service.runWithLongWait("a")).outcome();
        app.awaitWaiters(1);
        LockSupport.parkNanos(60_000_000);
        lease.close();
        assertThat(token.join()).isGreaterThan(lease.fencingToken());
    }

    @Test
    void anInterruptedWaitKeepsTheFlag() {
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> service.run("a", MUST_NOT_RUN)).isExactlyInstanceOf(LockException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(events).containsExactly("job INTERRUPTED");
    }

    @Test
    void itIsReentrantPerThreadAndTheCurrentLeaseIsTheInnermost() throws Exception {
        service.run("a", () -> {
            Lease outer = CurrentLease.get();
            assertThat(service.run("a", () -> CurrentLease.get().fencingToken()))
                    .isEqualTo(outer.fencingToken());
            assertThat(service.run("b", CurrentLease::get)).isNotSameAs(outer);
            assertThat(CurrentLease.get()).isSameAs(outer);
            assertThat(app.isFree("job:a")).isFalse();
            assertThat(runInThread(() -> service.runOrSkip("a", MUST_NOT_RUN))
                            .outcome()
                            .join())
                    .isEmpty();
            return null;
        });
    }

    @Test
    void skipGivesAnEmptyResultOnlyWhenItsOwnLockIsBusy() {
        try (Lease _ = app.holdAsOther("job:a")) {
            assertThat(service.runOrSkip("a", MUST_NOT_RUN)).isEmpty();
            assertThat(events).containsExactly("job SKIPPED");
            assertThatThrownBy(() -> service.runOrSkip("b", () -> service.run("a", MUST_NOT_RUN)))
                    .isInstanceOf(LockBusyException.class);
        }
    }

    @Test
    void anOutageIsNeverASilentSkip() {
        app.store.setReachable(false);
        assertThatThrownBy(() -> service.runOrSkip("a", MUST_NOT_RUN)).isInstanceOf(LockUnavailableException.class);
        assertThat(events).containsExactly("job UNAVAILABLE");
    }

    @Test
    void readersShareAndExcludeWriters() throws Exception {
        service.read("a", () -> {
            app.otherClient.lock("job:a").shared().tryAcquire().orElseThrow().close();
            assertThat(app.isFree("job:a")).isFalse();
            return assertThatIllegalStateException()
                    .isThrownBy(() -> service.run("a", MUST_NOT_RUN))
                    .withMessageContaining("shared side");
        });
    }

    @Test
    void fairWaitersRunInTheOrderTheyCame() {
        List<Integer> order = new CopyOnWriteArrayList<>();
        List<CompletableFuture<Boolean>> calls = new ArrayList<>();
        try (Lease _ = app.holdAsOther("ticket")) {
            IntStream.range(0, 5).forEach(i -> {
                calls.add(runInThread(() -> service.runFair(order, i)).outcome());
                app.awaitWaiters(i + 1);
            });
        }
        calls.forEach(CompletableFuture::join);
        assertThat(order).containsExactly(0, 1, 2, 3, 4);
    }

    @Test
    void holdAtLeastOutlastsTheMethod() {
        service.runWithHoldAtLeast();
        assertThat(app.isFree("least")).isFalse();
    }

    @Test
    void holdAtMostEndsTheMethod() {
        assertThatThrownBy(service::runWithHoldAtMost)
                .isInstanceOf(LockLostException.class)
                .hasMessageContaining("holdAtMost");
    }

    @Test
    void aNamedClientServesItsMethods() throws Exception {
        LockClient second = app.context.getBean("second", LockClient.class);
        try (Lease _ = app.holdAsOther("elsewhere")) {
            assertThat(service.runOnSecondClient(() -> second.lock("elsewhere").tryAcquire()))
                    .isEmpty();
        }
    }

    @Test
    void aLossInterruptsTheBodyAndKeepsItsExceptionAsTheCause() {
        assertThatThrownBy(() -> service.run("a", () -> {
                    app.loseLease("job:a");
                    Thread.sleep(30_000);
                    return null;
                }))
                .isInstanceOf(LockLostException.class)
                .hasCauseInstanceOf(InterruptedException.class);
        assertThat(events).containsExactly("job acquired", "job lost LockLostException");
    }

    @Test
    void aBodyThatIgnoresTheInterruptStillFailsAndTheFlagIsCleared() {
        assertThatThrownBy(() -> service.run(
                        "a",
                        () -> service.run("a", () -> {
                            app.loseLease("job:a");
                            awaitInterrupt();
                            return "done";
                        })))
                .isInstanceOf(LockLostException.class);
    }

    @Test
    void anInnerCallDoesNotSwallowTheOuterCallsInterrupt() {
        assertThatThrownBy(() -> service.run("a", () -> {
                    assertThatThrownBy(() -> service.run("b", () -> {
                                app.loseLease("job:b");
                                awaitInterrupt();
                                app.loseLease("job:a");
                                return new CompletableFuture<>()
                                        .completeOnTimeout("both loss callbacks have run", 50, TimeUnit.MILLISECONDS)
                                        .join();
                            }))
                            .isInstanceOf(LockLostException.class);
                    return assertThat(Thread.currentThread().isInterrupted()).isTrue();
                }))
                .isInstanceOf(LockLostException.class);
    }

    @Test
    void theBodysOwnInterruptFlagStays() throws Exception {
        service.run("a", () -> {
            Thread.currentThread().interrupt();
            return null;
        });
        assertThat(Thread.interrupted()).isTrue();
        assertThat(app.isFree("job:a")).isTrue();
    }

    @Test
    void withoutInterruptOnLossTheBodyRunsToItsEnd() {
        assertThatThrownBy(() -> service.runWithoutInterrupt(() -> {
                    app.loseLease("calm");
                    Thread.sleep(50);
                    return null;
                }))
                .isInstanceOf(LockLostException.class)
                .hasNoCause();
    }

    @Test
    void aLossThatRacesWithTheReturnNeverLeaksAnInterrupt() throws Exception {
        ExecutorService revoker = Executors.newSingleThreadExecutor();
        try {
            for (int round = 0; round < 500; round++) {
                long delayNanos = round * 1_000L;
                String id = "race" + round;
                try {
                    service.run(id, () -> {
                        revoker.execute(() -> app.loseLease("job:" + id));
                        LockSupport.parkNanos(delayNanos);
                        return null;
                    });
                } catch (LockLostException expectedInSomeRounds) {
                    // Either outcome is right.
                }
                assertThat(Thread.interrupted()).as("round %d", round).isFalse();
            }
        } finally {
            revoker.shutdown();
        }
    }

    @Test
    void aFaultyObserverNeitherFailsTheCallNorKeepsTheLock() throws Exception {
        RecordingObserver observer = app.getBean(RecordingObserver.class);
        observer.afterEach = () -> {
            throw new IllegalStateException();
        };
        try {
            assertThat(service.run("a", () -> "ran")).isEqualTo("ran");
        } finally {
            observer.afterEach = () -> {};
        }
    }

    @Test
    void aFutureBehindAGenericReturnTypeFailsTheCall() {
        assertThatIllegalStateException()
                .isThrownBy(() -> service.run("a", CompletableFuture::new))
                .withMessageContaining("would outlive the lock");
    }

    static class Service {
        @DistributedLock(name = "job", key = "#id")
        <T> T run(String id, Callable<T> body) throws Exception {
            return body.call();
        }

        @DistributedLock(name = "job", key = "#id", waitTime = "${long-wait}")
        long runWithLongWait(String id) {
            return CurrentLease.get().fencingToken();
        }

        @DistributedLock(name = "job", key = "#id", waitTime = "0s", onBusy = OnBusy.SKIP)
        Optional<Object> runOrSkip(String id, Callable<Object> body) {
            try {
                return Optional.of(body.call());
            } catch (Exception e) {
                throw (RuntimeException) e;
            }
        }

        @DistributedLock(name = "job", key = "#id", shared = true)
        void read(String id, Callable<?> body) throws Exception {
            body.call();
        }

        @DistributedLock(name = "ticket", fair = true, waitTime = "PT30S")
        boolean runFair(List<Integer> order, int index) {
            return order.add(index);
        }

        @DistributedLock(name = "least", holdAtLeast = "1m")
        void runWithHoldAtLeast() {}

        @DistributedLock(name = "most", holdAtMost = "100ms")
        void runWithHoldAtMost() {
            awaitInterrupt();
        }

        @DistributedLock(name = "calm", interruptOnLoss = false)
        void runWithoutInterrupt(Callable<?> body) throws Exception {
            body.call();
        }

        @DistributedLock(name = "elsewhere", client = "second")
        <T> T runOnSecondClient(Callable<T> body) throws Exception {
            return body.call();
        }
    }
}
