package dev.redlock.spring.internal.invocation;

import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The JPA persistence contexts that are bound to the current thread, by open-in-view or by a transaction. */
final class PersistenceContexts {
    private static final boolean HIBERNATE_PRESENT = TransactionSupport.isPresent("org.hibernate.Session");

    private PersistenceContexts() {}

    static boolean hasUnsupportedProvider() {
        return !getEntityManagers().stream().allMatch(PersistenceContexts::isSupported);
    }

    static void revalidate(LockedInvocation invocation, @Nullable Object[] arguments) {
        for (EntityManager entityManager : getEntityManagers()) {
            if (isSupported(entityManager)) {
                EntityRevalidator.onLockAcquired(entityManager, invocation.lease, arguments);
            }
        }
    }

    private static boolean isSupported(EntityManager entityManager) {
        return HIBERNATE_PRESENT && EntityRevalidator.supports(entityManager);
    }

    private static List<EntityManager> getEntityManagers() {
        List<EntityManager> entityManagers = new ArrayList<>();
        for (Object resource :
                TransactionSynchronizationManager.getResourceMap().values()) {
            if (resource instanceof EntityManagerHolder holder) {
                try {
                    entityManagers.add(holder.getEntityManager());
                } catch (IllegalStateException _) {
                    // From Spring 7 on, a holder may have only a stateless session, which caches no entities.
                }
            }
        }
        return entityManagers;
    }
}
