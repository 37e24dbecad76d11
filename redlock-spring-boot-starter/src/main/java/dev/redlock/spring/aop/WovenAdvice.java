package dev.redlock.spring.aop;

import dev.redlock.spring.internal.invocation.LockAdvice;
import dev.redlock.spring.internal.invocation.LockOperation;
import dev.redlock.spring.internal.metadata.LockMisuseException;
import java.lang.reflect.Method;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.DeclarePrecedence;
import org.aspectj.lang.reflect.MethodSignature;
import org.jspecify.annotations.Nullable;

/**
 * Applies the advice by load-time weaving, as {@code META-INF/aop.xml} asks. The aspects have their own {@code
 * aspectOf}, so they work even if the application's weaving leaves this package out.
 */
public final class WovenAdvice implements AutoCloseable {
    private static final String LOCKED_METHODS = "execution(@dev.redlock.spring.DistributedLock * *(..))"
            + " || execution(@(@dev.redlock.spring.DistributedLock *) * *(..))";

    /** Woven code has no reference to an application context, so it uses the newest open one. */
    private static final Deque<LockAdvice> ADVICE_BY_CONTEXT = new ConcurrentLinkedDeque<>();

    private final LockAdvice advice;

    WovenAdvice(LockAdvice advice) {
        this.advice = advice;
        ADVICE_BY_CONTEXT.push(advice);
    }

    @Override
    public void close() {
        ADVICE_BY_CONTEXT.remove(advice);
    }

    private static LockAdvice getAdvice(ProceedingJoinPoint call) {
        LockAdvice advice = ADVICE_BY_CONTEXT.peek();
        if (advice == null) {
            throw new LockMisuseException(
                    getMethod(call),
                    "no application context is running.",
                    "Call the method while the application runs.");
        }
        return advice;
    }

    private static LockOperation getOperation(ProceedingJoinPoint call) {
        Method method = getMethod(call);
        return getAdvice(call).getOperation(method, method.getDeclaringClass());
    }

    private static Method getMethod(ProceedingJoinPoint call) {
        return ((MethodSignature) call.getSignature()).getMethod();
    }

    /** Inside {@code @Async} and method security, and outside all other advice. */
    @Aspect
    @DeclarePrecedence("org.springframework.scheduling.aspectj.*, org.springframework.security..*,"
            + " dev.redlock.spring.aop.WovenAdvice.Outer, *, dev.redlock.spring.aop.WovenAdvice.Inner")
    public static final class Outer {
        private static final Outer INSTANCE = new Outer();

        public static Outer aspectOf() {
            return INSTANCE;
        }

        @Around(LOCKED_METHODS)
        public @Nullable Object invokeOuter(ProceedingJoinPoint call) throws Throwable {
            LockOperation operation = getOperation(call);
            return LockAdvice.isAcquiredByProxy(operation)
                    ? call.proceed()
                    : getAdvice(call).invokeOuter(operation, call.getArgs(), call::proceed);
        }
    }

    /** Inside all other advice. */
    @Aspect
    public static final class Inner {
        private static final Inner INSTANCE = new Inner();

        public static Inner aspectOf() {
            return INSTANCE;
        }

        @Around(LOCKED_METHODS)
        public @Nullable Object invokeInner(ProceedingJoinPoint call) throws Throwable {
            LockOperation operation = getOperation(call);
            return getAdvice(call)
                    .invokeInner(operation, LockAdvice.findCurrentInvocation(operation), call.getArgs(), call::proceed);
        }
    }
}
