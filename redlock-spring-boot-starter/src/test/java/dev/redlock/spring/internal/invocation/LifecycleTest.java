package dev.redlock.spring.internal.invocation;

import static dev.redlock.spring.TestApp.awaitInterrupt;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockLostException;
import dev.redlock.LockUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.OnBusy;
import dev.redlock.spring.TestApp;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** Scheduled jobs and shutdown. */
class LifecycleTest {
    private final CompletableFuture<Lease> started = new CompletableFuture<>();
    private final CompletableFuture<String> finish = new CompletableFuture<>();

    @Test
    void aLateTriggerOnAnotherInstanceIsSkippedEvenAfterTheFirstHasExited() {
        AtomicInteger runs = new AtomicInteger();
        try (RedisServer redis = RedisServer.start()) {
            for (int instance = 0; instance < 2; instance++) {
                try (TestApp app = new TestApp()
                        .client(() -> createClient(redis, 10))
                        .with(context -> context.registerBean(AtomicInteger.class, () -> runs))
                        .start(Job.class, RecordingObserver.class)) {
                    String last = instance == 0 ? "nightly released" : "nightly SKIPPED";
                    awaitCondition()
                            .until(() ->
                                    app.getBean(RecordingObserver.class).events.contains(last));
                }
            }
        }
        assertThat(runs).hasValue(1);
    }

    @Test
    void closingWaitsForARunningMethodAndRenewsItsLease() {
        try (RedisServer redis = RedisServer.start();
                TestApp app = new TestApp().client(() -> createClient(redis, 2)).start(Service.class)) {
            Service service = app.getBean(Service.class);
            LockClient client = app.getBean(LockClient.class);
            CompletableFuture<String> job = runInThread(() -> service.run("job", () -> {
                        started.complete(CurrentLease.get());
                        return finish.join() + service.run("nested", () -> " and nested");
                    }))
                    .outcome();
            Lease lease = started.join();
            CompletableFuture<Boolean> closed = beginClosing(app);

            assertThat(service.run("new", () -> "ran")).isEqualTo("ran");
            long renewals = client.inspector().counts().renewals();
            awaitCondition().until(() -> client.inspector().counts().renewals() > renewals);
            assertThat(lease.isValid()).isTrue();
            assertThat(closed).isNotDone();

            finish.complete("done");
            assertThat(job.join()).isEqualTo("done and nested");
            assertThat(closed).succeedsWithin(Duration.ofSeconds(20));
            assertThat(redis.<Boolean>call(jedis -> jedis.exists("lock:job"))).isFalse();
            assertThatThrownBy(client.lock("job")::tryAcquire).isInstanceOf(LockUnavailableException.class);
        }
    }

    @Test
    void closingWaitsForAPendingFutureAndForAWaiter() {
        try (TestApp app = TestApp.of(Service.class)) {
            Service service = app.getBean(Service.class);
            CompletableFuture<String> running = service.runAsync(() -> started.complete(CurrentLease.get()), finish);
            started.join();
            CompletableFuture<String> waiting =
                    runInThread(() -> service.runAsync(() -> {}, finish).join()).outcome();
            app.awaitWaiters(1);
            CompletableFuture<Boolean> closed = beginClosing(app);

            finish.complete("done");
            assertThat(running.join()).isEqualTo("done");
            assertThat(waiting.join()).isEqualTo("done");
            assertThat(closed).succeedsWithin(Duration.ofSeconds(20));
        }
    }

    @Test
    void bootsShutdownTimeoutBoundsTheWaitAndThenTheLeaseIsLost() {
        try (TestApp app = new TestApp()
                .properties("spring.lifecycle.timeout-per-shutdown-phase=100ms")
                .start(Service.class, LifecycleAutoConfiguration.class)) {
            Service service = app.getBean(Service.class);
            CompletableFuture<String> job = runInThread(() -> service.run("job", () -> {
                        started.complete(CurrentLease.get());
                        awaitInterrupt();
                        return "cut short";
                    }))
                    .outcome();
            started.join();
            assertThat(beginClosing(app)).succeedsWithin(Duration.ofSeconds(20));
            assertThatThrownBy(job::join).hasCauseInstanceOf(LockLostException.class);
        }
    }

    @Test
    void aStoppedContextLocksAgainWhenItIsRestarted() {
        try (TestApp app = TestApp.of(Service.class)) {
            app.context.stop();
            app.context.start();
            assertThat(app.getBean(Service.class).run("job", () -> "ran")).isEqualTo("ran");
        }
    }

    private static CompletableFuture<Boolean> beginClosing(TestApp app) {
        GracefulShutdownLifecycle shutdown = app.getBean(GracefulShutdownLifecycle.class);
        CompletableFuture<Boolean> closed = runInThread(() -> {
                    app.context.close();
                    return true;
                })
                .outcome();
        awaitCondition().until(() -> !shutdown.isRunning());
        return closed;
    }

    private static LockClient createClient(RedisServer redis, int leaseSeconds) {
        return Redlock.builder()
                .skipRecoveryWait(true)
                .nodes(redis.getAddress())
                .lease(Duration.ofSeconds(leaseSeconds))
                .build();
    }

    @EnableScheduling
    static class Job {
        private final AtomicInteger runs;

        Job(AtomicInteger runs) {
            this.runs = runs;
        }

        @Scheduled(fixedDelayString = "PT24H")
        @DistributedLock(name = "nightly", waitTime = "0s", onBusy = OnBusy.SKIP, holdAtLeast = "1m", holdAtMost = "2h")
        public void runNightlyJob() {
            runs.incrementAndGet();
        }
    }

    static class Service {
        @DistributedLock(key = "#key")
        String run(String key, Supplier<String> body) {
            return body.get();
        }

        @DistributedLock(name = "later", waitTime = "1m")
        CompletableFuture<String> runAsync(Runnable body, CompletableFuture<String> work) {
            body.run();
            return work;
        }
    }
}
