package dev.redlock.spring.internal.invocation;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.function.SingletonSupplier;

/**
 * Runs application code after an asynchronous grant or release. That code may block, so it cannot use the client's
 * threads. It may hold a lock, so it must not queue in the application's pool behind tasks that wait for that lock.
 */
final class LockedMethodExecutor implements Executor {
    private static final long IDLE_TIMEOUT_SECONDS = 5;

    private final Executor threadPool;
    private final SingletonSupplier<List<TaskDecorator>> decorators;

    LockedMethodExecutor(ConfigurableBeanFactory beans) {
        // A pooled thread must not inherit the thread-locals of the call that created it.
        ThreadFactory factory = Thread.ofPlatform()
                .name("redlock-method-", 1)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .factory();
        // Never shut down: idle threads time out, and a call that outlives the context must still get its outcome.
        threadPool = new ThreadPoolExecutor(
                0, Integer.MAX_VALUE, IDLE_TIMEOUT_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> {
                    Thread thread = factory.newThread(task);
                    thread.setContextClassLoader(beans.getBeanClassLoader());
                    return thread;
                });
        decorators = SingletonSupplier.of(
                () -> beans.getBeanProvider(TaskDecorator.class).orderedStream().toList());
    }

    @Override
    public void execute(Runnable task) {
        threadPool.execute(task);
    }

    /**
     * Passes the outcome of {@code future} to one of two consumers on a pool thread. The application's task decorators
     * capture the calling thread's context now. An exception from a decorator goes to {@code onFailure}.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    <T> void deliver(CompletableFuture<T> future, Consumer<T> onSuccess, Consumer<Throwable> onFailure) {
        Runnable delivery = () -> future.whenComplete((value, failure) -> {
            if (failure == null) {
                onSuccess.accept(value);
            } else {
                onFailure.accept(failure);
            }
        });
        CompletableFuture.completedFuture(delivery)
                .thenApply(this::decorate)
                .thenCompose(task -> future.handle((_, _) -> task))
                .thenAcceptAsync(Runnable::run, threadPool)
                .whenComplete((_, failure) -> {
                    if (failure != null) {
                        onFailure.accept(CompletionExceptions.unwrap(failure));
                    }
                });
    }

    private Runnable decorate(Runnable task) {
        Runnable decorated = task;
        for (TaskDecorator decorator : decorators.obtain()) {
            decorated = decorator.decorate(decorated);
        }
        return decorated;
    }
}
