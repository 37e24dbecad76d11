package dev.redlock.spring.internal.invocation;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockException;
import dev.redlock.LockLostException;
import dev.redlock.LockUnavailableException;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.OnBusy;
import dev.redlock.spring.TestApp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import reactor.core.publisher.Mono;

class FutureCallsTest {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    private static TestApp app;
    private static Service service;

    private final CompletableFuture<Object> work = new CompletableFuture<>();
    private final CompletableFuture<Lease> started = new CompletableFuture<>();

    @BeforeAll
    static void start() {
        app = new TestApp().properties("redlock.wait-time=30s").start(Service.class, Threads.class);
        service = app.getBean(Service.class);
    }

    @AfterEach
    void assertNothingIsHeld() {
        TENANT.remove();
        app.store.setReachable(true);
        app.awaitWaiters(0);
        awaitCondition().until(() -> app.getHeldKeys().isEmpty());
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @SuppressWarnings("DoNotCallSuggester")
    private static CompletableFuture<Object> failIfRun() {
        throw new AssertionError("The body ran");
    }

    private CompletableFuture<Object> startWork() {
        started.complete(CurrentLease.get());
        return work;
    }

    @Test
    void theLockCoversTheWorkAndIsFreeWhenTheResultArrives() {
        CompletableFuture<Boolean> freeOnArrival =
                service.run("a", this::startWork).thenApply(value -> app.isFree("a"));
        started.join();
        assertThat(app.isFree("a")).isFalse();
        work.complete("done");
        assertThat(freeOnArrival.join()).isTrue();
    }

    @Test
    void everyFailureArrivesThroughTheResult() {
        IOException own = new IOException();
        assertThatThrownBy(service.run("a", () -> CompletableFuture.failedFuture(own))::join)
                .cause()
                .isSameAs(own);
        assertThatThrownBy(service.run("a", FutureCallsTest::failIfRun)::join).hasCauseInstanceOf(AssertionError.class);
        assertThatThrownBy(service.run(null, FutureCallsTest::failIfRun)::join)
                .hasCauseInstanceOf(IllegalArgumentException.class);
        try (Lease _ = app.holdAsOther("a")) {
            assertThatThrownBy(service.runWithoutWaiting("a")::join).hasCauseInstanceOf(LockBusyException.class);
        }
    }

    @Test
    void skipCompletesWithNullButAnOutageFails() {
        assertThat(service.runOrSkip().toCompletableFuture().join()).isEqualTo("ran");
        try (Lease _ = app.holdAsOther("a")) {
            assertThat(service.runOrSkip().toCompletableFuture().join()).isNull();
        }
        app.store.setReachable(false);
        assertThatThrownBy(service.runOrSkip().toCompletableFuture()::join)
                .hasCauseInstanceOf(LockUnavailableException.class);
    }

    @Test
    void callsFromOneThreadNeverOverlap() {
        int[] count = {0};
        List<CompletableFuture<Object>> calls = IntStream.range(0, 100)
                .mapToObj(i -> service.run("a", () -> {
                    int seen = count[0];
                    return CompletableFuture.supplyAsync(() -> count[0] = seen + 1);
                }))
                .toList();

        calls.forEach(CompletableFuture::join);
        assertThat(count[0]).isEqualTo(100);
    }

    @Test
    void aCallDoesNotJoinTheLockOfTheThreadThatMakesIt() {
        assertThatThrownBy(() -> service.runBlocking(
                        "a", () -> service.runWithoutWaiting("a").join()))
                .hasCauseInstanceOf(LockBusyException.class);
    }

    @Test
    void interruptingAWaitLeavesTheQueue() {
        try (Lease _ = app.holdAsOther("a")) {
            var caller = runInThread(() -> service.run("a", this::startWork));
            app.awaitWaiters(1);
            caller.thread().interrupt();
            assertThatThrownBy(caller.result()::join).hasCauseExactlyInstanceOf(LockException.class);
            app.awaitWaiters(0);
        }
        assertThat(app.isFree("a")).isTrue();
        assertThat(started).isNotDone();
    }

    @Test
    void aCancelKeepsTheLockUntilTheTaskEnds() {
        CompletableFuture<Object> result = service.run("a", () -> {
            Lease lease = CurrentLease.get();
            return CompletableFuture.supplyAsync(() -> started.complete(lease) && work.join() != null);
        });
        Lease lease = started.join();

        result.cancel(true);

        assertThat(result).isCancelled();
        try {
            assertRemainsTrue(Duration.ofMillis(200), lease::isValid);
            assertThatThrownBy(service.runWithoutWaiting("a")::join).hasCauseInstanceOf(LockBusyException.class);
        } finally {
            work.complete("done");
        }
        awaitCondition().until(() -> !lease.isValid());
    }

    @Test
    void aCancelAtAnyMomentLeavesNothingHeld() {
        for (int round = 0; round < 300; round++) {
            CompletableFuture<Object> result =
                    service.run("race" + round, () -> CompletableFuture.supplyAsync(Object::new));
            LockSupport.parkNanos(round * 1_000L);
            result.cancel(true);
        }
        app.awaitWaiters(0);
        awaitCondition().until(() -> app.getHeldKeys().isEmpty());
    }

    @Test
    void aCallersTimeoutDoesNotReleaseWhileTheWorkGoesOn() {
        CompletableFuture<Object> result = service.run("a", this::startWork);
        started.join();
        result.completeExceptionally(new TimeoutException());
        assertThatThrownBy(service.runWithoutWaiting("a")::join).hasCauseInstanceOf(LockBusyException.class);
        work.complete("late");
    }

    @Test
    void aLossCancelsTheWorkAndFailsTheResult() {
        CompletableFuture<Object> result = service.run("a", this::startWork);
        started.join();
        app.loseLease("a");
        assertThatThrownBy(result::join).hasCauseInstanceOf(LockLostException.class);
        assertThat(work).isCancelled();
    }

    @Test
    void aCallersNextStepCannotBlockTheThreadsThatDeliverGrants() {
        List<CompletableFuture<Thread>> nextSteps = IntStream.range(0, 100)
                .mapToObj(i -> service.run("caller" + i, () -> work).thenApply(value -> Thread.currentThread()))
                .toList();
        work.complete("done");
        // A thread that joins a pending future would run the step itself.
        awaitCondition().until(() -> nextSteps.stream().allMatch(CompletableFuture::isDone));
        assertThat(nextSteps).noneMatch(step -> step.join() instanceof ForkJoinWorkerThread);
    }

    @Test
    void theBodyAndAnImmediateNextStepRunInTheCallersContextAfterAWait() {
        ThreadLocal<String> database = new ThreadLocal<>();
        ScopedValue<String> user = ScopedValue.newInstance();
        Lease otherHolder = app.holdAsOther("a");
        var caller = runInThread(() -> {
            database.set("acme");
            return ScopedValue.where(user, "ada")
                    .call(() -> service.run(
                                    "a",
                                    () -> CompletableFuture.completedFuture(
                                            database.get() + " " + user.orElse("anonymous")))
                            .thenApply(value -> value + " " + database.get()));
        });
        app.awaitWaiters(1);
        otherHolder.close();

        assertThat(caller.result().join()).isEqualTo("acme ada acme");
    }

    @Test
    void taskDecoratorsCarryTheCallersContextToTheBodyOfAMono() {
        TENANT.set("acme");
        assertThat(service.subscribe(TENANT::get).block(TIMEOUT)).isEqualTo("acme");
    }

    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // The body never runs.
    void aFailingTaskDecoratorFailsTheCall() {
        TENANT.set("");
        assertThatThrownBy(service.subscribe(() -> failIfRun().join())::block).hasMessage("no tenant");
    }

    @Test
    void anAsyncMethodLocksOnItsExecutorsThreadAndIsReentrantThere() {
        CompletableFuture<Object> result = service.async(() -> {
            String thread =
                    service.runBlocking("a", () -> Thread.currentThread().getName());
            return startWork().thenApply(value -> thread);
        });
        started.join();
        assertThat(app.isFree("a")).isFalse();
        work.complete("done");
        assertThat((String) result.join()).startsWith("app-");
    }

    @Test
    void aVoidAsyncMethodHoldsTheLockWhileItRuns() {
        service.fireAndForget(() -> startWork().join());
        started.join();
        assertThat(app.isFree("a")).isFalse();
        work.complete("done");
    }

    @EnableAsync
    static class Threads {
        @Bean
        Executor taskExecutor() {
            return new SimpleAsyncTaskExecutor("app-");
        }

        @Bean
        TaskDecorator tenantPropagation() {
            return task -> {
                String tenant = TENANT.get();
                return () -> {
                    if ("".equals(tenant)) {
                        throw new IllegalStateException("no tenant");
                    }
                    TENANT.set(tenant);
                    task.run();
                };
            };
        }
    }

    static class Service {
        @DistributedLock(name = "a")
        Mono<Object> subscribe(Supplier<Object> body) {
            return Mono.just(body.get());
        }

        @DistributedLock(key = "#key")
        CompletableFuture<Object> run(String key, Supplier<CompletableFuture<Object>> body) {
            return body.get();
        }

        @DistributedLock(key = "#key", waitTime = "0s")
        CompletableFuture<String> runWithoutWaiting(String key) {
            return CompletableFuture.completedFuture("ran");
        }

        @DistributedLock(name = "a", waitTime = "0s", onBusy = OnBusy.SKIP)
        CompletionStage<String> runOrSkip() {
            return CompletableFuture.completedStage("ran");
        }

        @DistributedLock(key = "#key", waitTime = "0s")
        String runBlocking(String key, Supplier<String> body) {
            return body.get();
        }

        @Async
        @DistributedLock(name = "a")
        CompletableFuture<Object> async(Supplier<CompletableFuture<Object>> body) {
            return body.get();
        }

        @Async
        @DistributedLock(name = "a")
        void fireAndForget(Runnable body) {
            body.run();
        }
    }
}
