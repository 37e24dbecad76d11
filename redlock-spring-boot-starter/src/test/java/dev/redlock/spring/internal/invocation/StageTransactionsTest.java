package dev.redlock.spring.internal.invocation;

import static dev.redlock.spring.Database.POSTGRESQL;
import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.result;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.LockLostException;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** JDBC transactions that an asynchronous method's later stages begin, on other threads. */
class StageTransactionsTest {
    private static final String KEY = "stock";
    private static TestApp app;
    private static Shop shop;
    private static TransactionTemplate transaction;

    private final CompletableFuture<Boolean> stageStarted = new CompletableFuture<>();
    private final CompletableFuture<Boolean> resumeStage = new CompletableFuture<>();
    private final CompletableFuture<Optional<Throwable>> commitFailure = new CompletableFuture<>();

    enum Stage {
        COMMON_POOL,
        METHOD_REFERENCE_ON_ANOTHER_LIBRARYS_THREAD,
        ASYNC_METHOD_OF_ANOTHER_BEAN,
        REACTOR_SCHEDULER,
        REACTOR_ON_ANOTHER_LIBRARYS_THREAD
    }

    @BeforeAll
    static void start() {
        app = new TestApp()
                .with(context -> context.registerBean(
                        DataSourceTransactionManager.class,
                        () -> new DataSourceTransactionManager(POSTGRESQL.getDataSource())))
                .with(context -> context.registerBean(ThreadPoolTaskExecutor.class))
                .start(Shop.class, Worker.class);
        shop = app.getBean(Shop.class);
        transaction = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
    }

    @BeforeEach
    void resetStock() {
        POSTGRESQL.reset(100);
    }

    @AfterEach
    void assertNothingIsHeld() {
        resumeStage.complete(true);
        waitUntil(() -> assertThat(app.getHeldKeys()).isEmpty());
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @ParameterizedTest
    @EnumSource
    void aStageCommitsUnderAValidLease(Stage stage) {
        resumeStage.complete(true);
        result(startCall(stage));
        assertThat(POSTGRESQL.readUnits()).isEqualTo(99);
    }

    @ParameterizedTest
    @EnumSource
    void aStageCannotCommitAfterALossButAnUnrelatedTransactionCan(Stage stage) {
        CompletableFuture<?> call = startCall(stage);
        result(stageStarted);
        app.loseLease(KEY);
        assertThatThrownBy(() -> result(call)).isInstanceOf(LockLostException.class);

        result(CompletableFuture.runAsync(() -> transaction.executeWithoutResult(_ -> decrementStock(10))));
        resumeStage.complete(true);

        assertThat(result(commitFailure)).containsInstanceOf(LockLostException.class);
        assertThat(POSTGRESQL.readUnits()).isEqualTo(90);
    }

    @Test
    void aTransactionThatBeginsAfterTheLossCannotCommit() {
        CompletableFuture<Boolean> trigger = new CompletableFuture<>();
        CompletableFuture<?> call = shop.runAfter(trigger, this::write);
        waitUntil(() -> assertThat(trigger.getNumberOfDependents()).isPositive());
        app.loseLease(KEY);
        assertThatThrownBy(() -> result(call)).isInstanceOf(LockLostException.class);
        resumeStage.complete(true);
        trigger.complete(true);
        assertThat(commitFailure).succeedsWithin(TIMEOUT).matches(Optional::isPresent);
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
    }

    @Test
    void theCallersOwnStagesCommitAfterALossOrACancel() {
        resumeStage.complete(true);
        shop.emitThen(() -> app.loseLease(KEY))
                .onErrorResume(LockLostException.class, _ -> Mono.empty())
                .then(Mono.fromRunnable(this::write).subscribeOn(Schedulers.boundedElastic()))
                .block(TIMEOUT);
        shop.emitThen(() -> {})
                .next()
                .then(Mono.delay(Duration.ZERO))
                .doOnNext(_ -> waitUntil(() -> assertThat(app.getHeldKeys()).isEmpty()))
                .then(Mono.fromRunnable(this::write))
                .block(TIMEOUT);
        assertThat(POSTGRESQL.readUnits()).isEqualTo(98);
    }

    @Test
    void aBackgroundTaskCommitsAfterTheCallHasCompleted() {
        result(shop.startInBackground(this::write));
        waitUntil(() -> assertThat(app.getHeldKeys()).isEmpty());
        resumeStage.complete(true);
        assertThat(result(commitFailure)).isEmpty();
    }

    @Test
    void withoutGuardTransactionsAStageCommitsAfterALoss() {
        CompletableFuture<?> call = shop.runUnguarded(this::write);
        result(stageStarted);
        app.loseLease(KEY);
        assertThatThrownBy(() -> result(call)).isInstanceOf(LockLostException.class);
        resumeStage.complete(true);
        assertThat(result(commitFailure)).isEmpty();
    }

    private CompletableFuture<?> startCall(Stage stage) {
        CompletableFuture<Boolean> trigger = new CompletableFuture<>();
        CompletableFuture<?> call = switch (stage) {
            case COMMON_POOL -> shop.runOnCommonPool(this::write);
            case METHOD_REFERENCE_ON_ANOTHER_LIBRARYS_THREAD -> shop.runAfter(trigger, this::write);
            case ASYNC_METHOD_OF_ANOTHER_BEAN -> shop.runOnWorker(this::write);
            case REACTOR_SCHEDULER ->
                shop.subscribeTo(Mono.fromRunnable(this::write).subscribeOn(Schedulers.boundedElastic()))
                        .toFuture();
            case REACTOR_ON_ANOTHER_LIBRARYS_THREAD ->
                shop.subscribeAfter(trigger, this::write).toFuture();
        };
        if (stage.name().endsWith("LIBRARYS_THREAD")) {
            waitUntil(() -> assertThat(trigger.getNumberOfDependents()).isPositive());
            runInThread(() -> trigger.complete(true));
        }
        return call;
    }

    private void write() {
        commitFailure.complete(Optional.ofNullable(catchThrowable(() -> transaction.executeWithoutResult(_ -> {
            stageStarted.complete(true);
            resumeStage.join();
            // Reactor interrupts a cancelled task. This one ignores that, as a socket read does.
            Thread.interrupted();
            decrementStock(1);
        }))));
    }

    private static void decrementStock(int units) {
        POSTGRESQL.getJdbc().update("update stock set units = units - ?", units);
    }

    @EnableAsync
    static class Worker {
        @Async
        CompletableFuture<Void> run(Runnable task) {
            task.run();
            return CompletableFuture.completedFuture(null);
        }
    }

    static class Shop {
        private final Worker worker;

        Shop(Worker worker) {
            this.worker = worker;
        }

        @DistributedLock(name = KEY)
        CompletableFuture<Void> runOnCommonPool(Runnable task) {
            return CompletableFuture.runAsync(() -> task.run());
        }

        @DistributedLock(name = KEY)
        @SuppressWarnings("UnnecessaryMethodReference")
        CompletableFuture<Void> runAfter(CompletableFuture<?> trigger, Runnable task) {
            // The method reference makes the stage part of this class.
            return trigger.thenRun(task::run);
        }

        @DistributedLock(name = KEY)
        CompletableFuture<Void> runOnWorker(Runnable task) {
            return worker.run(task);
        }

        @DistributedLock(name = KEY)
        CompletableFuture<Void> startInBackground(Runnable task) {
            var _ = worker.run(task);
            return CompletableFuture.completedFuture(null);
        }

        @DistributedLock(name = KEY, guardTransactions = false)
        CompletableFuture<Void> runUnguarded(Runnable task) {
            return worker.run(task);
        }

        @DistributedLock(name = KEY)
        Mono<Object> subscribeTo(Mono<Object> work) {
            return work;
        }

        @DistributedLock(name = KEY)
        Mono<Boolean> subscribeAfter(CompletableFuture<Boolean> trigger, Runnable task) {
            return Mono.fromFuture(trigger).doOnNext(_ -> task.run());
        }

        @DistributedLock(name = KEY)
        Flux<Integer> emitThen(Runnable action) {
            return Flux.just(1).concatWith(Mono.fromRunnable(action));
        }
    }
}
