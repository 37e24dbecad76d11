package dev.redlock.spring.internal.invocation;

import dev.redlock.spring.internal.metadata.LockMisuseException;
import dev.redlock.spring.internal.metadata.TransactionMetadata;
import java.lang.reflect.Method;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.ClassUtils;

/** Isolates the classes that need spring-tx or spring-jdbc, both of which are optional. */
public final class TransactionSupport {
    static final boolean SPRING_JDBC_PRESENT = isPresent("org.springframework.jdbc.core.JdbcTemplate");

    private TransactionSupport() {}

    /** Prepares {@code bean} for guarding transactions, if it is a transaction manager or a task executor. */
    public static void prepareBean(Object bean) {
        if (TransactionMetadata.SPRING_TX_PRESENT) {
            CommitGuard.attachTo(bean);
            StageOwners.propagateThrough(bean);
        }
    }

    static boolean hasTransactionManager(BeanFactory beans) {
        return TransactionMetadata.SPRING_TX_PRESENT
                && beans instanceof ListableBeanFactory listable
                && BeanFactoryUtils.beanNamesForTypeIncludingAncestors(
                                        listable, PlatformTransactionManager.class, true, false)
                                .length
                        > 0;
    }

    /** Whether the current thread has a transaction. */
    static boolean isActive() {
        return TransactionMetadata.SPRING_TX_PRESENT && LeaseSynchronization.isTransactionActive();
    }

    /** Keeps the lease of {@code invocation} until the current thread's transaction, if it has one, has ended. */
    static void join(LockedInvocation invocation) {
        if (isActive()) {
            invocation.joinTransaction(() -> LeaseSynchronization.findOrRegister().binding);
        }
    }

    /** Empty unless the current thread's transaction has a binding already. */
    static Optional<TransactionBinding> findBinding() {
        LeaseSynchronization synchronization = isActive() ? LeaseSynchronization.find() : null;
        return synchronization == null ? Optional.empty() : Optional.of(synchronization.binding);
    }

    static FenceInterceptor createFenceInterceptor(Method method, BeanFactory beans) {
        if (!SPRING_JDBC_PRESENT) {
            throw new LockMisuseException(
                    method,
                    "fenced needs spring-jdbc.",
                    "Add spring-boot-starter-jdbc or spring-boot-starter-data-jpa.");
        }
        return new FenceInterceptor(method, beans);
    }

    static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, TransactionSupport.class.getClassLoader());
    }
}
