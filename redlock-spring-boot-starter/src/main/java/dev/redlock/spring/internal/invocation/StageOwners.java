package dev.redlock.spring.internal.invocation;

import java.lang.reflect.Field;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.ReflectionUtils;

/**
 * The asynchronous invocations on whose behalf code is running. Tasks inherit them through Reactor's schedulers and
 * Spring's task executors. {@link CommitGuard} checks their leases, and a cancel waits for their running stages.
 */
record StageOwners(List<LockedInvocation> invocations) {
    private static final StageOwners NONE = new StageOwners(List.of());
    private static final ScopedValue<StageOwners> CURRENT = ScopedValue.newInstance();

    static StageOwners getCurrent() {
        return CURRENT.orElse(NONE);
    }

    /** Makes {@code task} inherit the current owners. Outside an asynchronous invocation it is returned unchanged. */
    static Runnable propagate(Runnable task) {
        StageOwners owners = getCurrent();
        return owners.invocations.isEmpty() ? task : () -> owners.run(task);
    }

    /** Adds {@link #propagate} to the task decorator of {@code bean}, if that is one of Spring's task executors. */
    static void propagateThrough(Object bean) {
        // The executors have no getter for their decorator. Constant arguments let a native image find the fields.
        try {
            if (bean instanceof ThreadPoolTaskExecutor executor) {
                executor.setTaskDecorator(
                        extendDecorator(ThreadPoolTaskExecutor.class.getDeclaredField("taskDecorator"), executor));
            } else if (bean instanceof SimpleAsyncTaskExecutor executor && !(bean instanceof TaskScheduler)) {
                executor.setTaskDecorator(
                        extendDecorator(SimpleAsyncTaskExecutor.class.getDeclaredField("taskDecorator"), executor));
            }
        } catch (NoSuchFieldException e) {
            throw new IllegalStateException(
                    "Cannot read the task decorator of " + bean.getClass().getName(), e);
        }
    }

    /** Drops the owners that no longer need guarding, so that a chain of calls does not accumulate them. */
    StageOwners with(LockedInvocation invocation) {
        return new StageOwners(Stream.concat(
                        invocations.stream().filter(owner -> !owner.hasCompletedUnderLease()), Stream.of(invocation))
                .toList());
    }

    <T> T call(Supplier<T> stage) {
        invocations.forEach(LockedInvocation::onStageStarted);
        try {
            return ScopedValue.where(CURRENT, this).call(stage::get);
        } finally {
            invocations.forEach(LockedInvocation::onStageEnded);
        }
    }

    void run(Runnable stage) {
        call(() -> {
            stage.run();
            return true;
        });
    }

    private static TaskDecorator extendDecorator(Field decoratorField, Object executor) {
        ReflectionUtils.makeAccessible(decoratorField);
        return ReflectionUtils.getField(decoratorField, executor) instanceof TaskDecorator existing
                ? task -> propagate(existing.decorate(task))
                : StageOwners::propagate;
    }
}
