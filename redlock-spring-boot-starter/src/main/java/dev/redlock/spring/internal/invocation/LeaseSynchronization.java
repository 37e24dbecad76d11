package dev.redlock.spring.internal.invocation;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Connects a thread-bound transaction to its {@link TransactionBinding}. A transaction has at most one. */
final class LeaseSynchronization implements TransactionSynchronization {
    /** It is also bound as a resource, because listing a transaction's synchronizations copies and sorts them. */
    private static final Object RESOURCE_KEY = new Object();

    final TransactionBinding binding =
            new TransactionBinding(TransactionSynchronizationManager.isCurrentTransactionReadOnly());

    /** The content of {@link PendingInvocations} when the transaction began. */
    List<LockedInvocation> pendingAtBegin = List.of();

    private boolean committed;

    private LeaseSynchronization() {}

    static boolean isTransactionActive() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive();
    }

    static @Nullable LeaseSynchronization find() {
        return (LeaseSynchronization) TransactionSynchronizationManager.getResource(RESOURCE_KEY);
    }

    static LeaseSynchronization findOrRegister() {
        LeaseSynchronization synchronization = find();
        if (synchronization == null) {
            synchronization = new LeaseSynchronization();
            TransactionSynchronizationManager.registerSynchronization(synchronization);
            synchronization.resume();
        }
        return synchronization;
    }

    /** First, so that the commit is recorded before the application's own callbacks can fail. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void suspend() {
        if (equals(find())) {
            TransactionSynchronizationManager.unbindResource(RESOURCE_KEY);
        }
    }

    @Override
    public void resume() {
        if (!committed) {
            TransactionSynchronizationManager.bindResource(RESOURCE_KEY, this);
        }
    }

    /** {@link CommitGuard} checks again later, but only for transaction managers that are beans. */
    @Override
    public void beforeCommit(boolean readOnly) {
        binding.ensureMayCommit();
    }

    /** A locked call from a later {@code afterCommit} callback registers a new synchronization. */
    @Override
    public void afterCommit() {
        committed = true;
        suspend();
        binding.recordOutcome(true);
    }

    @Override
    public void afterCompletion(int status) {
        suspend();
        binding.recordOutcome(status == STATUS_COMMITTED);
        binding.getEnclosed().forEach(invocation -> invocation.references.release());
    }
}
