package dev.redlock.spring.internal.invocation;

import dev.redlock.spring.internal.metadata.ResultKind;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Handles a method whose work is done when it returns. */
final class BlockingHandler extends ResultHandler {

    @Override
    @Nullable
    Object invokeOuter(LockOperation operation, @Nullable Object[] arguments, InvocationCallback callback)
            throws Throwable {
        Optional<LockedInvocation> acquired = operation.createRequest(arguments).acquire(true);
        if (acquired.isEmpty()) {
            return ResultKind.getSkippedResult(operation.attribute.method);
        }
        Object result = null;
        Throwable failure = null;
        try {
            result = runAdvice(acquired.get(), callback);
        } catch (Throwable e) {
            failure = e;
        }
        failure = acquired.get().complete(failure);
        if (failure != null) {
            throw failure;
        }
        return result;
    }
}
