package dev.redlock.spring.internal.invocation;

import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import reactor.util.context.Context;

/**
 * The Reactor context of a locked pipeline, which guards the reactive transactions that begin inside it. Spring's
 * transaction listeners have no access to the subscriber's context. But a transaction manager reads its {@link
 * TransactionContext} from here before every commit, and that lookup registers the guard.
 *
 * @param callerTransaction the transaction outside the pipeline, which is joined or suspended instead
 */
record TransactionGuardContext(
        Context delegate, LockedInvocation owner, @Nullable TransactionBinding callerTransaction) implements Context {

    static Context wrap(Context delegate, LockedInvocation owner, @Nullable TransactionBinding callerTransaction) {
        return new TransactionGuardContext(delegate, owner, callerTransaction);
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <T> T get(Object key) {
        T value = delegate.get(key);
        if (value instanceof TransactionContext transaction) {
            ReactiveLeaseSynchronization.guard(transaction, owner, callerTransaction);
        }
        return value;
    }

    @Override
    public Context put(Object key, Object value) {
        return wrap(delegate.put(key, value), owner, callerTransaction);
    }

    @Override
    public Context delete(Object key) {
        return wrap(delegate.delete(key), owner, callerTransaction);
    }

    @Override
    public boolean hasKey(Object key) {
        return delegate.hasKey(key);
    }

    @Override
    public int size() {
        return delegate.size();
    }

    @Override
    public Stream<Map.Entry<Object, Object>> stream() {
        return delegate.stream();
    }
}
