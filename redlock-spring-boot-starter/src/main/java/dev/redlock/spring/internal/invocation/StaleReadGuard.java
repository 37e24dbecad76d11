package dev.redlock.spring.internal.invocation;

import dev.redlock.spring.internal.invocation.LockOperation.ClientKey;
import dev.redlock.spring.internal.metadata.LockAttribute;
import dev.redlock.spring.internal.metadata.LockMisuseException;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps a method's body from reading state that was cached or snapshotted before its lock was acquired. */
final class StaleReadGuard {
    private static final boolean JPA_PRESENT = TransactionSupport.isPresent("jakarta.persistence.EntityManager")
            && TransactionSupport.isPresent("org.springframework.orm.jpa.EntityManagerHolder");

    private StaleReadGuard() {}

    /** Rejects a call whose stale state cannot be refreshed. No lock is acquired for it, so no {@code holdAtLeast} starts. */
    static void checkBeforeAcquire(LockRequest request) {
        LockAttribute attribute = request.operation().attribute;
        if (attribute.allowStaleReads || attribute.transaction.suspendsCallerTransaction()) {
            return;
        }
        if (TransactionSupport.SPRING_JDBC_PRESENT
                && TransactionSupport.isActive()
                && !isReentrant(request)
                && MySqlSnapshots.isSnapshotPossible()) {
            throw new LockMisuseException(
                    attribute.method,
                    "the caller's REPEATABLE READ transaction accessed the database before this lock was acquired, so"
                            + " its snapshot can miss what the previous holder committed.",
                    "Acquire the lock before the transaction's first statement, make this method"
                            + " @Transactional(propagation = REQUIRES_NEW), run the caller at READ_COMMITTED, or set"
                            + " allowStaleReads = true if the method does not depend on plain reads.");
        }
        if (JPA_PRESENT && PersistenceContexts.hasUnsupportedProvider() && !isReentrant(request)) {
            throw new LockMisuseException(
                    attribute.method,
                    "a persistence context was opened before this lock, and only Hibernate's can be refreshed.",
                    "Set spring.jpa.open-in-view=false and acquire the lock outside the transaction, or set"
                            + " allowStaleReads = true and refresh the entities in the method.");
        }
    }

    /** Runs inside the method's transaction, and so on the persistence contexts that the body uses. */
    static void revalidateEntities(LockedInvocation invocation, @Nullable Object[] arguments) {
        if (JPA_PRESENT && !invocation.operation.attribute.allowStaleReads) {
            PersistenceContexts.revalidate(invocation, arguments);
        }
    }

    /** Whether every key is held by an earlier invocation that passed these checks. */
    private static boolean isReentrant(LockRequest request) {
        Set<ClientKey> runningKeys = InvocationStack.getAll().stream()
                .filter(outer -> !outer.operation.attribute.allowStaleReads)
                .flatMap(outer -> outer.keys.stream().map(outer.operation::qualifyKey))
                .collect(Collectors.toSet());
        TransactionBinding transaction = TransactionSupport.findBinding().orElse(null);
        return request.keys().stream()
                .map(request.operation()::qualifyKey)
                .allMatch(key -> runningKeys.contains(key)
                        || (transaction != null && transaction.isHeldSinceBeforeSnapshot(key)));
    }
}
