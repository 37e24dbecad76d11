package dev.redlock.spring.internal.invocation;

import dev.redlock.LockClient;
import dev.redlock.NamedLock;
import dev.redlock.spring.internal.metadata.LockAttribute;
import dev.redlock.spring.internal.metadata.LockMisuseException;
import dev.redlock.spring.internal.metadata.ResultKind;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.util.function.SingletonSupplier;

/** A locked method together with the beans that it uses. */
public final class LockOperation {
    public final LockAttribute attribute;
    final Duration waitTime;
    final @Nullable FenceInterceptor fence;
    private final BeanFactory beans;
    private final LockClient client;
    private final GracefulShutdownLifecycle shutdown;
    private final Supplier<LockObserver.Call> observerCalls;
    private final boolean hasTransactionManager;

    /** A key in one client's store. */
    record ClientKey(LockClient client, String key) {}

    LockOperation(LockAttribute attribute, BeanFactory beans) {
        this.attribute = attribute;
        this.beans = beans;
        client = resolveClient();
        waitTime = attribute.waitTime != null
                ? attribute.waitTime
                : beans.getBean(LockDefaults.class).waitTime();
        shutdown = beans.getBean(GracefulShutdownLifecycle.class);
        fence = attribute.fenced ? TransactionSupport.createFenceInterceptor(attribute.method, beans) : null;
        hasTransactionManager = TransactionSupport.hasTransactionManager(beans);
        Supplier<Supplier<LockObserver.Call>> lazyCalls = SingletonSupplier.of(this::resolveObserverCalls);
        observerCalls = () -> lazyCalls.get().get();
        validateLockOptions();
    }

    /** Evaluates the key, which must happen on the caller's thread. */
    LockRequest createRequest(@Nullable Object[] arguments) {
        List<String> keys = attribute.evaluateKeys(arguments);
        return new LockRequest(this, keys, createLock(keys));
    }

    /** Reports the start of a wait to the application's observer and to the graceful shutdown. */
    LockObserver.Call startCall() {
        return shutdown.track(FailSafeObserverCall.start(observerCalls));
    }

    boolean isAsynchronous() {
        return attribute.result != ResultKind.VALUE;
    }

    /** Whether asynchronous stages can begin JDBC or JPA transactions that must be guarded. */
    boolean guardsStageTransactions() {
        return hasTransactionManager && attribute.guardTransactions;
    }

    boolean hasSameMethod(LockOperation other) {
        return attribute.method.equals(other.attribute.method);
    }

    ClientKey qualifyKey(String key) {
        return new ClientKey(client, key);
    }

    private Supplier<LockObserver.Call> resolveObserverCalls() {
        return beans.getBeanProvider(LockObserver.class)
                .getIfAvailable(() -> LockObserver.NONE)
                .forMethod(attribute.tag);
    }

    private NamedLock createLock(List<String> keys) {
        return attribute.withOptions(keys.size() == 1 ? client.lock(keys.getFirst()) : client.lock(keys));
    }

    private void validateLockOptions() {
        try {
            createLock(attribute.getSampleKeys());
        } catch (UnsupportedOperationException e) {
            throw new LockMisuseException(
                    attribute.method,
                    "its store does not offer this kind of lock. " + e.getMessage(),
                    "Remove that option, or use a store that offers it.",
                    e);
        } catch (IllegalArgumentException e) {
            throw new LockMisuseException(
                    attribute.method, String.valueOf(e.getMessage()), "Correct the annotation.", e);
        }
    }

    private LockClient resolveClient() {
        try {
            return attribute.client.isEmpty()
                    ? beans.getBean(LockClient.class)
                    : beans.getBean(attribute.client, LockClient.class);
        } catch (NoSuchBeanDefinitionException | BeanNotOfRequiredTypeException e) {
            throw new LockMisuseException(
                    attribute.method,
                    "it has no LockClient to use. " + e.getMessage(),
                    "Set client to the name of a LockClient bean, or leave it out and mark one bean @Primary.",
                    e);
        }
    }
}
