package dev.redlock.spring.internal.invocation;

import dev.redlock.spring.internal.metadata.LockMisuseException;
import dev.redlock.spring.jdbc.JdbcFence;
import java.lang.reflect.Method;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;

/** Checks the fence in the body's transaction, before the body reads anything. If there is none, it begins one. */
final class FenceInterceptor {
    private final Method method;
    private final JdbcFence fence;
    private final ObjectProvider<PlatformTransactionManager> managers;

    FenceInterceptor(Method method, BeanFactory beans) {
        this.method = method;
        managers = beans.getBeanProvider(PlatformTransactionManager.class);
        try {
            fence = beans.getBean(JdbcFence.class);
        } catch (NoSuchBeanDefinitionException e) {
            throw new LockMisuseException(
                    method,
                    "fenced needs one JdbcFence bean. " + e.getMessage(),
                    "Configure a DataSource. With several, define a JdbcFence bean on the one that the method writes to.",
                    e);
        }
    }

    @Nullable
    Object invoke(LockedInvocation invocation, InvocationCallback callback) throws Throwable {
        if (TransactionSupport.isActive()) {
            return checkAndProceed(invocation, callback);
        }
        PlatformTransactionManager manager = managers.getIfUnique();
        if (manager == null) {
            throw new LockMisuseException(
                    method,
                    "fenced needs a transaction, and there is no single transaction manager to open one with.",
                    "Add @Transactional, and name the manager in it.");
        }
        // Not a TransactionTemplate, which would wrap the method's checked exceptions.
        TransactionStatus transaction = manager.getTransaction(null);
        Object result;
        try {
            result = checkAndProceed(invocation, callback);
        } catch (Throwable failure) {
            try {
                manager.rollback(transaction);
            } catch (RuntimeException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
        manager.commit(transaction);
        return result;
    }

    private @Nullable Object checkAndProceed(LockedInvocation invocation, InvocationCallback callback)
            throws Throwable {
        // Sorted, so that two transactions never lock the fence's rows in opposite orders.
        for (String key : new TreeSet<>(invocation.keys)) {
            fence.check(key, invocation.lease.fencingToken(key));
        }
        return callback.proceed();
    }
}
