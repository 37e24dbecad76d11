package dev.redlock.spring.internal.invocation;

import dev.redlock.spring.internal.metadata.LockMisuseException;
import dev.redlock.spring.internal.metadata.ResultKind;
import org.jspecify.annotations.Nullable;

/** Holds the lock for as long as one type of result requires. {@link LockAdvice} describes the two parts. */
abstract sealed class ResultHandler permits BlockingHandler, FutureHandler, ReactorHandler {

    abstract @Nullable Object invokeOuter(
            LockOperation operation, @Nullable Object[] arguments, InvocationCallback callback) throws Throwable;

    @Nullable
    Object invokeInner(
            LockOperation operation,
            @Nullable LockedInvocation invocation,
            @Nullable Object[] arguments,
            InvocationCallback body)
            throws Throwable {
        if (invocation == null) {
            // A woven aspect has moved the call to another thread. The lock is held, but the token is unknown here.
            if (operation.fence != null) {
                throw new LockMisuseException(
                        operation.attribute.method,
                        "other advice runs this fenced method on another thread.",
                        "Move that advice to a calling bean.");
            }
            return body.proceed();
        }
        return invocation.equals(InvocationStack.findInnermost())
                ? runBody(invocation, arguments, body)
                : invocation.runAdvice(() -> runBody(invocation, arguments, body));
    }

    /** Continues from the outer part, with the lock held. */
    static @Nullable Object runAdvice(LockedInvocation invocation, InvocationCallback callback) throws Throwable {
        if (!invocation.operation.attribute.transaction.suspendsCallerTransaction()) {
            TransactionSupport.join(invocation);
        }
        return invocation.runAdvice(callback);
    }

    /** Continues from the inner part: joins the transaction, checks the fence, refreshes entities, runs the method. */
    static @Nullable Object runBody(LockedInvocation invocation, @Nullable Object[] arguments, InvocationCallback body)
            throws Throwable {
        InvocationCallback remainder = () -> {
            TransactionSupport.join(invocation);
            StaleReadGuard.revalidateEntities(invocation, arguments);
            Object result = invocation.runBody(body);
            if (result != null && invocation.operation.attribute.method.getReturnType() == Object.class) {
                // Checked inside the transaction, so that the failure rolls it back.
                ResultKind.rejectDeferredType(invocation.operation.attribute.method, result.getClass());
            }
            return result;
        };
        FenceInterceptor fence = invocation.operation.fence;
        return fence == null ? remainder.proceed() : fence.invoke(invocation, remainder);
    }
}
