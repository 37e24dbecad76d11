package dev.redlock.spring.internal.invocation;

import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.ResourceTransactionManager;

/**
 * Checks the leases as the last step before a thread-bound transaction commits. It also covers the transactions that a
 * locked method's body or its asynchronous stages begin.
 */
final class CommitGuard implements TransactionExecutionListener {
    /** JPA sends its writes during the commit, where they can wait for row locks long after the check. */
    private final boolean flushBeforeCheck;

    private CommitGuard(boolean flushBeforeCheck) {
        this.flushBeforeCheck = flushBeforeCheck;
    }

    /** Does nothing unless {@code bean} is a manager of thread-bound transactions. */
    static void attachTo(Object bean) {
        if (bean instanceof PlatformTransactionManager
                && bean instanceof ConfigurableTransactionManager manager
                && manager.getTransactionExecutionListeners().stream().noneMatch(CommitGuard.class::isInstance)) {
            manager.addListener(new CommitGuard(bean instanceof ResourceTransactionManager resourceManager
                    && !(resourceManager.getResourceFactory() instanceof DataSource)));
        }
    }

    /** A loss ends a Reactor invocation at once, while a transaction of one of its stages may still be open. */
    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null && isUnattributedWrite(transaction) && LeaseSynchronization.isTransactionActive()) {
            List<LockedInvocation> pending = PendingInvocations.getAll();
            if (!pending.isEmpty()) {
                LeaseSynchronization.findOrRegister().pendingAtBegin = pending;
            }
        }
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        if (!transaction.isNewTransaction()) {
            return;
        }
        boolean readOnly = transaction.isReadOnly();
        LeaseSynchronization synchronization = LeaseSynchronization.find();
        List<LockedInvocation> enclosed = synchronization == null ? List.of() : synchronization.binding.getEnclosed();
        List<LockedInvocation> running = InvocationStack.getAll();
        List<LockedInvocation> stageOwners = getStageOwners(running);
        if (flushBeforeCheck
                && !readOnly
                && !(enclosed.isEmpty() && running.isEmpty() && stageOwners.isEmpty())
                && !transaction.isRollbackOnly()
                && transaction instanceof TransactionStatus status) {
            status.flush();
        }

        running.forEach(invocation -> invocation.interrupter.onCommitStarted(transaction));
        stageOwners.forEach(invocation -> invocation.interrupter.onCommitStarted(transaction));
        enclosed.forEach(invocation -> invocation.ensureMayCommit(readOnly));
        filterGuarding(running).forEach(invocation -> invocation.ensureMayCommit(readOnly));
        if (!readOnly) {
            filterGuarding(stageOwners).forEach(LockedInvocation::ensureStageMayCommit);
        }
        if (isUnattributedWrite(transaction)) {
            PendingInvocations.ensureNoLostStage(synchronization == null ? List.of() : synchronization.pendingAtBegin);
            PendingInvocations.ensureNoLostStage(PendingInvocations.getAll());
        }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        recordEnd(transaction, failure == null);
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
        recordEnd(transaction, false);
    }

    private static void recordEnd(TransactionExecution transaction, boolean committed) {
        if (!transaction.isNewTransaction()) {
            return;
        }
        List<LockedInvocation> running = InvocationStack.getAll();
        if (!transaction.isReadOnly()) {
            // An unguarded commit may have happened after the loss, so it says nothing about the outcome.
            filterGuarding(running).forEach(invocation -> invocation.commits.onInnerTransactionEnded(committed));
        }
        running.forEach(invocation -> invocation.interrupter.onCommitEnded(transaction));
        getStageOwners(running).forEach(invocation -> invocation.interrupter.onCommitEnded(transaction));
    }

    private static boolean isUnattributedWrite(TransactionExecution transaction) {
        return transaction.isNewTransaction()
                && !transaction.isReadOnly()
                && StageOwners.getCurrent().invocations().isEmpty();
    }

    private static List<LockedInvocation> getStageOwners(List<LockedInvocation> running) {
        return StageOwners.getCurrent().invocations().stream()
                .filter(owner -> !running.contains(owner) && !owner.hasCompletedUnderLease())
                .toList();
    }

    private static Stream<LockedInvocation> filterGuarding(List<LockedInvocation> invocations) {
        return invocations.stream().filter(invocation -> invocation.operation.attribute.guardTransactions);
    }
}
