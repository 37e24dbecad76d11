package dev.redlock.spring.internal.invocation;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Work that Spring lets finish during shutdown keeps its locks, and can acquire more. */
class ShutdownTest {
    private static final int ORDER_COUNT = 40;

    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private final CompletableFuture<Boolean> draining = new CompletableFuture<>();
    private final AtomicInteger paidCount = new AtomicInteger();
    private Orders orders;

    enum TaskSource {
        /** Awaited in the lifecycle phase of executors. */
        DEFAULT_EXECUTOR,
        DEFAULT_SCHEDULER,
        /** Awaited in a destroy method, as with {@code await-termination}. */
        AWAITING_EXECUTOR,
        AWAITING_SCHEDULER,
        VIRTUAL_THREAD_EXECUTOR
    }

    @ParameterizedTest
    @EnumSource
    void aRunningJobPaysAllOfItsOrders(TaskSource source) {
        try (TestApp app = startWithExecutor(source)) {
            app.context.getBean("executor", Executor.class).execute(this::payOrdersDuringShutdown);
            started.join();
        }
        assertThat(paidCount).hasValue(ORDER_COUNT);
    }

    @Test
    void queuedTasksRunWithAwaitTermination() {
        try (TestApp app = startWithExecutor(TaskSource.AWAITING_EXECUTOR)) {
            Executor executor = app.context.getBean("executor", Executor.class);
            executor.execute(draining::join);
            IntStream.range(0, ORDER_COUNT).forEach(id -> executor.execute(() -> orders.pay(id, paidCount)));
        }
        assertThat(paidCount).hasValue(ORDER_COUNT);
    }

    @Test
    void aLeaseFromTheClientStaysValidWhileItsTaskDrains() {
        CompletableFuture<Boolean> validAtEnd = new CompletableFuture<>();
        LockClient client;
        try (TestApp app = startWithExecutor(TaskSource.AWAITING_EXECUTOR)) {
            client = app.getBean(LockClient.class);
            Lease lease = client.lock("export").acquire(TIMEOUT);
            app.context.getBean("executor", Executor.class).execute(() -> {
                draining.join();
                client.lock("order").acquire(TIMEOUT).close();
                validAtEnd.complete(lease.isValid());
            });
        }
        assertThat(validAtEnd).isCompletedWithValue(true);
        assertThatThrownBy(client.lock("export")::tryAcquire).isInstanceOf(LockUnavailableException.class);
    }

    @Test
    void aListenerThatStopsInTheLastPhaseAndADestroyMethodCanLock() {
        SmartLifecycle listener = new SmartLifecycle() {
            @Override
            public void start() {}

            @Override
            public void stop() {
                orders.pay(1, paidCount);
            }

            @Override
            public boolean isRunning() {
                return true;
            }

            @Override
            public int getPhase() {
                return Integer.MIN_VALUE;
            }
        };
        try (TestApp app = new TestApp()
                .with(context -> context.registerBean("listener", SmartLifecycle.class, () -> listener))
                .with(context -> context.registerBean(DisposableBean.class, () -> () -> orders.pay(2, paidCount)))
                .start(Orders.class)) {
            orders = app.getBean(Orders.class);
        }
        assertThat(paidCount).hasValue(2);
    }

    @Test
    void aUsersClientClosesAfterOtherBeansAndBeforeItsOwnDependencies() {
        List<String> events = new ArrayList<>();
        AtomicReference<LockClient> client = new AtomicReference<>();
        Function<String, DisposableBean> recordDestruction = name -> () -> events.add(name
                + (catchThrowable(() -> client.get().lock("a").acquire(TIMEOUT).close()) == null
                        ? " open"
                        : " closed"));
        try (TestApp app = new TestApp()
                .with(context -> {
                    for (String name : List.of("first", "second", "dataSource")) {
                        context.registerBean(name, DisposableBean.class, () -> recordDestruction.apply(name));
                    }
                    context.registerBean(
                            "own", LockClient.class, Redlock::inMemory, bean -> bean.setDependsOn("dataSource"));
                })
                .start(Orders.class)) {
            client.set(app.context.getBean("own", LockClient.class));
        }
        assertThat(events).containsExactly("second open", "first open", "dataSource closed");
    }

    @Test
    void aJobThatIsGrantedItsReservationDuringShutdownRuns() {
        try (TestApp app = startWithExecutor(TaskSource.AWAITING_EXECUTOR)) {
            Lease previousRun = app.holdAsOther("nightly");
            app.context.getBean("executor", Executor.class).execute(() -> orders.runNightly(paidCount));
            app.awaitWaiters(1);
            GracefulShutdownLifecycle shutdown = app.getBean(GracefulShutdownLifecycle.class);
            var closing = runInThread(() -> {
                app.context.close();
                return true;
            });
            awaitCondition().until(() -> !shutdown.isRunning());
            previousRun.close();
            closing.result();
        }
        assertThat(paidCount).hasValue(1);
    }

    private void payOrdersDuringShutdown() {
        orders.pay(0, paidCount);
        started.complete(true);
        draining.join();
        IntStream.range(1, ORDER_COUNT).forEach(id -> orders.pay(id, paidCount));
    }

    /** The executor is created before the client, so Spring's own order would destroy it after the client. */
    private TestApp startWithExecutor(TaskSource source) {
        TestApp app = new TestApp()
                .with(context -> context.registerBean("executor", Executor.class, () -> createExecutor(source)))
                .start(Orders.class);
        orders = app.getBean(Orders.class);
        return app;
    }

    /** Each executor completes {@link #draining} when it starts to wait for its tasks. */
    @SuppressWarnings("serial")
    private Executor createExecutor(TaskSource source) {
        return switch (source) {
            case DEFAULT_EXECUTOR ->
                new ThreadPoolTaskExecutor() {
                    @Override
                    public void stop(Runnable callback) {
                        draining.complete(true);
                        super.stop(callback);
                    }
                };
            case DEFAULT_SCHEDULER ->
                new ThreadPoolTaskScheduler() {
                    @Override
                    public void stop(Runnable callback) {
                        draining.complete(true);
                        super.stop(callback);
                    }
                };
            case AWAITING_EXECUTOR ->
                enableAwaitTermination(new ThreadPoolTaskExecutor() {
                    @Override
                    public void shutdown() {
                        draining.complete(true);
                        super.shutdown();
                    }
                });
            case AWAITING_SCHEDULER ->
                enableAwaitTermination(new ThreadPoolTaskScheduler() {
                    @Override
                    public void shutdown() {
                        draining.complete(true);
                        super.shutdown();
                    }
                });
            case VIRTUAL_THREAD_EXECUTOR -> {
                SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor() {
                    @Override
                    public void close() {
                        draining.complete(true);
                        super.close();
                    }
                };
                executor.setVirtualThreads(true);
                executor.setTaskTerminationTimeout(TIMEOUT.toMillis());
                yield executor;
            }
        };
    }

    private static <T extends ExecutorConfigurationSupport> T enableAwaitTermination(T executor) {
        executor.setWaitForTasksToCompleteOnShutdown(true);
        executor.setAwaitTerminationMillis(TIMEOUT.toMillis());
        return executor;
    }

    static class Orders {
        @DistributedLock(name = "order", key = "#id")
        void pay(int id, AtomicInteger paidCount) {
            paidCount.incrementAndGet();
        }

        @DistributedLock(name = "nightly", waitTime = "1m", holdAtLeast = "1h")
        void runNightly(AtomicInteger runCount) {
            runCount.incrementAndGet();
        }
    }
}
