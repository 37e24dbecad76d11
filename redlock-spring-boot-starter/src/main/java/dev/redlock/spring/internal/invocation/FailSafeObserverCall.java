package dev.redlock.spring.internal.invocation;

import dev.redlock.spring.internal.invocation.LockObserver.AcquireFailure;
import dev.redlock.spring.internal.invocation.LockObserver.Call;
import dev.redlock.spring.internal.invocation.LockObserver.Scope;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs an observer's exceptions, which would otherwise leak a lease, leave a future pending or fail committed work. */
record FailSafeObserverCall(Call delegate) implements Call {
    private static final Logger LOG = LoggerFactory.getLogger(FailSafeObserverCall.class);

    static Call start(Supplier<Call> calls) {
        return getSafely(() -> new FailSafeObserverCall(calls.get()), IGNORED);
    }

    @Override
    public void onAcquireFailed(AcquireFailure failure, Throwable cause) {
        runSafely(() -> delegate.onAcquireFailed(failure, cause));
    }

    @Override
    public void onAcquired() {
        runSafely(delegate::onAcquired);
    }

    @Override
    public Scope openScope() {
        Scope scope = getSafely(delegate::openScope, IGNORED.openScope());
        return () -> runSafely(scope::close);
    }

    @Override
    public void onReleased(boolean lost, @Nullable Throwable failure) {
        runSafely(() -> delegate.onReleased(lost, failure));
    }

    private static void runSafely(Runnable callback) {
        try {
            callback.run();
        } catch (RuntimeException e) {
            LOG.warn("A lock observer failed", e);
        }
    }

    private static <T> T getSafely(Supplier<T> callback, T fallback) {
        try {
            return callback.get();
        } catch (RuntimeException e) {
            LOG.warn("A lock observer failed", e);
            return fallback;
        }
    }
}
