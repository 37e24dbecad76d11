package dev.redlock.spring.internal.invocation;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockLostException;
import dev.redlock.LockUnavailableException;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.OnBusy;
import dev.redlock.spring.TestApp;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionContextManager;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

class ReactorCallsTest {

    private static volatile Runnable duringCommit = () -> {};
    private static TestApp app;
    private static Service service;

    private final List<String> steps = new CopyOnWriteArrayList<>();
    private final Context stepContext = Context.of("steps", steps);
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private final CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
    private final Flux<Object> endlessSource = Flux.never()
            .doOnSubscribe(subscription -> started.complete(true))
            .doOnCancel(() -> cancelled.complete(true));

    @BeforeAll
    static void start() {
        app = new TestApp().properties("redlock.wait-time=30s").start(Service.class, RecordingManager.class);
        service = app.getBean(Service.class);
    }

    @AfterEach
    void assertNothingIsHeld() {
        app.store.setReachable(true);
        app.awaitWaiters(0);
        awaitCondition().until(() -> app.getHeldKeys().isEmpty());
        duringCommit = () -> {};
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void eachSubscriptionTakesTheLockAndCanReachItsLease() {
        Mono<Long> token = service.mono("a", () -> {
            Lease inBody = CurrentLease.get();
            return Mono.delay(Duration.ofMillis(5)).then(Mono.deferContextual(context -> {
                Lease lease = context.get(Lease.class);
                assertThat(lease).isSameAs(inBody).matches(Lease::isValid);
                return Mono.just(lease.fencingToken());
            }));
        });
        assertThat(app.isFree("a")).isTrue();
        assertThat(token.block()).isLessThan(token.block());
        assertThat(token.map(value -> app.getHeldKeys()).block()).isEmpty();
    }

    @Test
    void aFluxHoldsTheLockAcrossItsElements() {
        Sinks.Many<Integer> source = Sinks.many().unicast().onBackpressureBuffer();
        List<Integer> seen = new CopyOnWriteArrayList<>();
        var done = service.flux("a", source.asFlux()).doOnNext(seen::add).then().toFuture();
        source.tryEmitNext(1).orThrow();
        awaitCondition().until(() -> seen.size() == 1);
        assertThat(app.isFree("a")).isFalse();
        source.tryEmitComplete().orThrow();
        done.join();
        assertThat(app.isFree("a")).isTrue();
    }

    @Test
    void subscribersOnAnEventLoopWaitWithoutBlockingItAndNeverOverlap() {
        int[] count = {0};
        CompletableFuture<Long> all;
        try (Lease _ = app.holdAsOther("a")) {
            all = Flux.range(0, 50)
                    .subscribeOn(Schedulers.single())
                    .flatMap(i -> service.mono("a", () -> {
                        int seen = count[0];
                        return Mono.delay(Duration.ofMillis(1)).map(tick -> count[0] = seen + 1);
                    }))
                    .count()
                    .toFuture();
            app.awaitWaiters(50);
        }
        assertThat(all.join()).isEqualTo(count[0]).isEqualTo(50);
    }

    @Test
    void everyFailureArrivesAsASignal() {
        RuntimeException own = new IllegalStateException();
        assertThatThrownBy(service.flux("a", Flux.error(own))::blockLast).isSameAs(own);
        assertThatThrownBy(service.mono("a", () -> {
                    throw own;
                })::block)
                .isSameAs(own);
        assertThatThrownBy(service.flux(" ", endlessSource)::blockLast).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(service.mono("a", service::runWithoutWaiting)::block).isInstanceOf(LockBusyException.class);
    }

    @Test
    void skipIsEmptyButAnOutageFails() {
        try (Lease _ = app.holdAsOther("a")) {
            assertThat(service.runOrSkip().blockOptional()).isEmpty();
        }
        app.store.setReachable(false);
        assertThatThrownBy(service.runOrSkip()::block).isInstanceOf(LockUnavailableException.class);
    }

    @Test
    void cancellingReachesTheSourceAndReleases() {
        Disposable subscription = service.flux("a", endlessSource).subscribe();
        started.join();
        subscription.dispose();
        assertThat(cancelled).succeedsWithin(TIMEOUT);
        assertThat(service.flux("a", Flux.range(1, 1000)).take(2).blockLast()).isEqualTo(2);
    }

    @Test
    void cancellingAWaitLeavesTheQueue() {
        try (Lease _ = app.holdAsOther("a")) {
            Disposable subscription = service.flux("a", endlessSource).subscribe();
            app.awaitWaiters(1);
            subscription.dispose();
            app.awaitWaiters(0);
        }
        assertThat(started).isNotDone();
    }

    @Test
    void aCancelAtAnyMomentLeavesNothingHeld() {
        for (int round = 0; round < 300; round++) {
            Disposable subscription =
                    service.flux("race" + round, endlessSource).subscribe();
            LockSupport.parkNanos(round * 1_000L);
            subscription.dispose();
        }
        app.awaitWaiters(0);
        awaitCondition().until(() -> app.getHeldKeys().isEmpty());
    }

    @Test
    void aCancelDoesNotReleaseUnderASourceThatIsStillBlocking() {
        CompletableFuture<Boolean> finish = new CompletableFuture<>();
        Disposable subscription = service.mono(
                        "a", () -> Mono.fromCallable(() -> started.complete(true) && finish.join()))
                .subscribe();
        started.join();
        subscription.dispose();
        assertThatThrownBy(service.runWithoutWaiting()::block).isInstanceOf(LockBusyException.class);
        finish.complete(true);
    }

    @Test
    void aLossCancelsTheSourceAndFailsTheSubscriber() {
        var result = service.flux("a", endlessSource).then().toFuture();
        started.join();
        app.loseLease("a");
        assertThatThrownBy(result::join).hasCauseInstanceOf(LockLostException.class);
        assertThat(cancelled).succeedsWithin(TIMEOUT);
    }

    @Test
    void theLockSurroundsItsOwnReactiveTransaction() {
        assertThat(service.transactional(() -> CurrentLease.get().isValid())
                        .contextWrite(stepContext)
                        .block())
                .isTrue();
        assertThat(steps).containsExactly("begin [a]", "commit [a]");
    }

    @Test
    void aLossRollsBackItsOwnReactiveTransaction() {
        assertThatThrownBy(service.transactional(() -> {
                            app.loseLease("a");
                            return true;
                        })
                        .contextWrite(stepContext)::block)
                .isInstanceOf(LockLostException.class);
        assertThat(steps).hasSize(2).last().asString().startsWith("rollback");
    }

    @Test
    void aReactiveCommitUnderWayIsNeitherCancelledNorReportedAsFailed() {
        CompletableFuture<LockedInvocation> invocation = new CompletableFuture<>();
        duringCommit = () -> {
            app.loseLease("a");
            // Runs the loss callback to its end, instead of waiting for the thread that also runs it.
            invocation.join().interrupter.deliverLoss();
        };
        assertThat(service.write("a", captureInvocation(invocation).thenReturn("written"))
                        .block())
                .isEqualTo("written");
    }

    @Test
    void aCancelAtAnyMomentOfAReactiveTransactionLeavesNothingHeld() {
        for (int round = 0; round < 200; round++) {
            Disposable subscription =
                    service.write("race" + round, Mono.never()).subscribe();
            LockSupport.parkNanos(round * 3_000L);
            subscription.dispose();
        }
        app.awaitWaiters(0);
        awaitCondition().until(() -> app.getHeldKeys().isEmpty());
    }

    @Test
    void theCallersReactiveTransactionKeepsTheLockAndNeedsItToCommit() {
        TransactionalOperator transaction = TransactionalOperator.create(app.getBean(RecordingManager.class));
        transaction
                .transactional(service.runWithoutWaiting())
                .contextWrite(stepContext)
                .block();
        assertThat(steps).containsExactly("begin []", "commit [a]");

        awaitCondition().until(() -> app.isFree("a"));
        assertThatThrownBy(transaction
                        .transactional(service.runWithoutWaiting().doOnNext(value -> app.loseLease("a")))
                        .contextWrite(stepContext)::block)
                .isInstanceOf(LockLostException.class);
        assertThat(steps).hasSize(4).last().asString().startsWith("rollback");
    }

    @Test
    void callsInOneReactiveTransactionShareTheLockInTurnButNeverAtOnce() {
        TransactionalOperator transaction = TransactionalOperator.create(app.getBean(RecordingManager.class));
        Mono<Long> sequentialCalls = service.runWithoutWaiting().repeat(2).count();
        assertThat(transaction
                        .transactional(sequentialCalls)
                        .contextWrite(stepContext)
                        .block())
                .isEqualTo(3);
        assertThat(steps).containsExactly("begin []", "commit [a]");

        awaitCondition().until(() -> app.getHeldKeys().isEmpty());
        Mono<String> overlappingCalls = service.runWithoutWaiting().then(service.mono("a", service::runWithoutWaiting));
        assertThatThrownBy(transaction.transactional(overlappingCalls)::block).isInstanceOf(LockBusyException.class);
    }

    @Test
    void parallelCallsInOneReactiveTransactionJoinItInTurn() {
        // A callback that is lost in a race would keep its lock for ever.
        @SuppressWarnings("serial")
        Set<TransactionSynchronization> slowCallbacks = new LinkedHashSet<>() {
            private final AtomicInteger adding = new AtomicInteger();

            @Override
            public boolean add(TransactionSynchronization callback) {
                assertThat(adding.incrementAndGet()).as("threads in the set").isOne();
                LockSupport.parkNanos(5_000_000);
                boolean added = super.add(callback);
                adding.decrementAndGet();
                return added;
            }
        };
        Mono<Long> parallel = TransactionContextManager.currentContext()
                .doOnNext(context -> context.setSynchronizations(slowCallbacks))
                .thenMany(Flux.range(0, 10))
                .flatMap(i -> service.mono("line" + i, () -> Mono.just(i)))
                .count();
        TransactionalOperator transaction = TransactionalOperator.create(app.getBean(RecordingManager.class));
        assertThat(transaction.transactional(parallel).block(TIMEOUT)).isEqualTo(10);
    }

    @Test
    void aCancelDoesNotReleaseWhileAScheduledTaskIsRunning() {
        CompletableFuture<Boolean> finish = new CompletableFuture<>();
        Mono<Boolean> task = Mono.fromCallable(() -> started.complete(true) && finish.join());
        Disposable subscription = service.mono(
                        "a", () -> Mono.delay(Duration.ofMillis(1)).then(task.subscribeOn(Schedulers.boundedElastic())))
                .subscribe();
        started.join();

        subscription.dispose();

        try {
            assertThatThrownBy(service.waitBriefly()::block).isInstanceOf(LockBusyException.class);
        } finally {
            finish.complete(true);
        }
    }

    @Test
    void aTimeoutDoesNotReleaseWhileAScheduledTaskIsRunning() {
        CompletableFuture<Boolean> finish = new CompletableFuture<>();
        Mono<Boolean> task = Mono.fromCallable(() -> started.complete(true) && finish.join())
                .subscribeOn(Schedulers.boundedElastic());
        CompletableFuture<Boolean> result = service.mono(
                        "a", () -> task.timeout(Mono.fromFuture(started.thenApplyAsync(value -> value))))
                .toFuture();
        started.join();

        try {
            assertThatThrownBy(service.waitBriefly()::block).isInstanceOf(LockBusyException.class);
        } finally {
            finish.complete(true);
        }
        assertThatThrownBy(result::join).hasCauseInstanceOf(TimeoutException.class);
    }

    @Test
    void aFatalErrorDuringTheSubscriptionFailsTheCallAndReleases() {
        Mono<Object> result = service.mono(
                "a",
                () -> Mono.fromCallable(() -> {
                    throw new NoClassDefFoundError("missing");
                }));

        assertThatThrownBy(() -> result.block(TIMEOUT)).hasStackTraceContaining("NoClassDefFoundError: missing");
        assertThat(service.waitBriefly().block(TIMEOUT)).isEqualTo("ran");
    }

    @Test
    void aReactiveTransactionThatThePipelineBeginsCannotCommitAfterALoss() {
        TransactionalOperator transaction = TransactionalOperator.create(app.getBean(RecordingManager.class));
        Mono<Object> write = transaction.transactional(Mono.fromRunnable(() -> app.loseLease("a")));

        assertThatThrownBy(service.runWithoutCancelOnLoss(write).contextWrite(stepContext)::block)
                .isInstanceOf(LockLostException.class);

        assertThat(steps).hasSize(2).last().asString().startsWith("rollback");
    }

    @Test
    void aCancelDoesNotReleaseDuringTheCommitOfATransactionThatThePipelineBegan() {
        CompletableFuture<Boolean> finish = new CompletableFuture<>();
        duringCommit = () -> {
            started.complete(true);
            finish.join();
        };
        TransactionalOperator transaction = TransactionalOperator.create(app.getBean(RecordingManager.class));
        // The transaction begins on a thread that is unrelated to the invocation, as after a driver's response.
        Disposable subscription = service.mono(
                        "a",
                        () -> Mono.fromFuture(new CompletableFuture<>().completeOnTimeout(1, 20, TimeUnit.MILLISECONDS))
                                .then(transaction.transactional(Mono.just(1))))
                .subscribe();
        started.join();

        subscription.dispose();

        try {
            assertThatThrownBy(service.waitBriefly()::block).isInstanceOf(LockBusyException.class);
        } finally {
            finish.complete(true);
        }
    }

    private static Mono<Boolean> captureInvocation(CompletableFuture<LockedInvocation> invocation) {
        return Mono.deferContextual(context -> Mono.just(invocation.complete(context.get(LockedInvocation.class))));
    }

    /** Records which keys are held at each step, and responds on another thread as a driver would. */
    @EnableTransactionManagement
    @SuppressWarnings("serial")
    static class RecordingManager extends AbstractReactiveTransactionManager {
        @Override
        protected Object doGetTransaction(TransactionSynchronizationManager manager) {
            return new Object();
        }

        @Override
        protected Mono<Void> doBegin(
                TransactionSynchronizationManager manager, Object transaction, TransactionDefinition definition) {
            return recordStep("begin");
        }

        @Override
        protected Mono<Void> doCommit(TransactionSynchronizationManager manager, GenericReactiveTransaction status) {
            return recordStep("commit").doOnSuccess(done -> duringCommit.run());
        }

        @Override
        protected Mono<Void> doRollback(TransactionSynchronizationManager manager, GenericReactiveTransaction status) {
            return recordStep("rollback");
        }

        /** Each test has its own list in the context, since a cancelled transaction may end during the next test. */
        private static Mono<Void> recordStep(String step) {
            return Mono.<Void>deferContextual(context -> {
                        context.<List<String>>getOrEmpty("steps")
                                .ifPresent(list -> list.add(step + " " + app.getHeldKeys()));
                        return Mono.empty();
                    })
                    .subscribeOn(Schedulers.boundedElastic());
        }
    }

    static class Service {
        @DistributedLock(name = "a", waitTime = "100ms")
        Mono<String> waitBriefly() {
            return Mono.just("ran");
        }

        @DistributedLock(name = "a", interruptOnLoss = false)
        <T> Mono<T> runWithoutCancelOnLoss(Mono<T> work) {
            return work;
        }

        @DistributedLock(key = "#key")
        <T> Mono<T> mono(String key, Supplier<Mono<T>> body) {
            return body.get();
        }

        @DistributedLock(key = "#key")
        <T> Flux<T> flux(String key, Flux<T> source) {
            return source;
        }

        @DistributedLock(name = "a", waitTime = "0s")
        Mono<String> runWithoutWaiting() {
            return Mono.just("ran");
        }

        @DistributedLock(name = "a", waitTime = "0s", onBusy = OnBusy.SKIP)
        Mono<String> runOrSkip() {
            return Mono.just("ran");
        }

        @Transactional
        @DistributedLock(key = "#key")
        Mono<String> write(String key, Mono<String> work) {
            return work;
        }

        @Transactional
        @DistributedLock(name = "a", interruptOnLoss = false)
        Mono<Boolean> transactional(Supplier<Boolean> body) {
            return Mono.just(body.get());
        }
    }
}
