package dev.redlock.spring.internal.invocation;

import java.lang.reflect.Method;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * The two parts of the advice. The outer part acquires and releases the lock, outside transactions and most other
 * advice. The inner part runs inside all other advice, where it sees the method's transaction and its own exception.
 */
public final class LockAdvice {
    private final ResultHandler blockingHandler = new BlockingHandler();
    private final ResultHandler futureHandler;
    /** Lazy, because Reactor is optional. */
    private final Supplier<ResultHandler> reactorHandler;

    private final LockOperationCache operations;

    public LockAdvice(LockOperationCache operations, ConfigurableBeanFactory beans) {
        this.operations = operations;
        LockedMethodExecutor executor = new LockedMethodExecutor(beans);
        futureHandler = new FutureHandler(executor);
        reactorHandler = SingletonSupplier.of(() -> new ReactorHandler(executor));
    }

    public LockOperation getOperation(Method method, Class<?> type) {
        return operations.getOperation(method, type);
    }

    /** The innermost invocation on this thread, if it is one of {@code operation} and is not running its body. */
    public static @Nullable LockedInvocation findCurrentInvocation(LockOperation operation) {
        LockedInvocation innermost = InvocationStack.findInnermost();
        return innermost != null
                        && innermost.operation.hasSameMethod(operation)
                        && innermost.getState() != InvocationState.IN_BODY
                ? innermost
                : null;
    }

    /** Whether a proxy has just acquired the lock for the call that now reaches the woven method. */
    public static boolean isAcquiredByProxy(LockOperation operation) {
        LockedInvocation current = findCurrentInvocation(operation);
        return current != null && current.getState() == InvocationState.ACQUIRED;
    }

    public @Nullable Object invokeOuter(
            LockOperation operation, @Nullable Object[] arguments, InvocationCallback callback) throws Throwable {
        return getHandler(operation).invokeOuter(operation, arguments, callback);
    }

    /** Runs the body. {@code invocation} is what the outer part created, or null if it could not be passed on. */
    public @Nullable Object invokeInner(
            LockOperation operation,
            @Nullable LockedInvocation invocation,
            @Nullable Object[] arguments,
            InvocationCallback body)
            throws Throwable {
        return getHandler(operation).invokeInner(operation, invocation, arguments, body);
    }

    private ResultHandler getHandler(LockOperation operation) {
        return switch (operation.attribute.result) {
            case VALUE -> blockingHandler;
            case FUTURE -> futureHandler;
            case MONO, FLUX -> reactorHandler.get();
        };
    }
}
