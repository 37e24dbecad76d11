package dev.redlock.spring.internal.invocation;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Connects a reactive transaction to its {@link TransactionBinding}, and to the invocations whose pipelines began it. A
 * transaction has at most one. Access to a {@link TransactionContext} is synchronized on it, because Spring keeps the
 * synchronizations in a plain set and parallel calls can share a transaction.
 */
final class ReactiveLeaseSynchronization implements TransactionSynchronization, Ordered {
    private final TransactionBinding binding;
    private final Set<LockedInvocation> stageOwners = ConcurrentHashMap.newKeySet();
    private final Set<LockedInvocation> retainedForCommit = ConcurrentHashMap.newKeySet();

    private ReactiveLeaseSynchronization(boolean readOnly) {
        binding = new TransactionBinding(readOnly);
    }

    /** Keeps the lease of {@code invocation} until the subscriber's transaction, if it has one, has ended. */
    static void join(LockedInvocation invocation, ContextView context) {
        findTransaction(context).ifPresent(transaction -> {
            synchronized (transaction) {
                if (isActive(transaction)) {
                    invocation.joinTransaction(() -> findOrRegister(transaction).binding);
                }
            }
        });
    }

    /** Empty if the subscriber has no transaction. */
    static Optional<TransactionBinding> findOrCreateBinding(ContextView context) {
        return findTransaction(context).flatMap(transaction -> {
            synchronized (transaction) {
                return isActive(transaction) ? Optional.of(findOrRegister(transaction).binding) : Optional.empty();
            }
        });
    }

    /** Makes the commit of {@code transaction} depend on the lease of {@code owner}, unless it is {@code excluded}. */
    static void guard(TransactionContext transaction, LockedInvocation owner, @Nullable TransactionBinding excluded) {
        synchronized (transaction) {
            if (isActive(transaction) && !transaction.isCurrentTransactionReadOnly()) {
                ReactiveLeaseSynchronization synchronization = findOrRegister(transaction);
                if (!synchronization.binding.equals(excluded)) {
                    synchronization.stageOwners.add(owner);
                }
            }
        }
    }

    private static Optional<TransactionContext> findTransaction(ContextView context) {
        return context.getOrEmpty(TransactionContext.class);
    }

    private static boolean isActive(TransactionContext transaction) {
        return transaction.isActualTransactionActive() && transaction.getSynchronizations() != null;
    }

    private static ReactiveLeaseSynchronization findOrRegister(TransactionContext transaction) {
        Set<TransactionSynchronization> registered =
                Objects.requireNonNullElseGet(transaction.getSynchronizations(), HashSet::new);
        for (TransactionSynchronization synchronization : registered) {
            if (synchronization instanceof ReactiveLeaseSynchronization existing) {
                return existing;
            }
        }
        var created = new ReactiveLeaseSynchronization(transaction.isCurrentTransactionReadOnly());
        registered.add(created);
        return created;
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> beforeCommit(boolean readOnly) {
        return Mono.fromRunnable(() -> {
            binding.getEnclosed().forEach(invocation -> invocation.interrupter.onCommitStarted(this));
            binding.ensureMayCommit();
            for (LockedInvocation owner : stageOwners) {
                // A cancel does not stop a commit, so the lease is kept until the commit has ended.
                if (owner.references.tryRetain()) {
                    retainedForCommit.add(owner);
                }
                owner.interrupter.onCommitStarted(this);
                owner.ensureStageMayCommit();
            }
        });
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
        return Mono.fromRunnable(() -> {
            binding.recordOutcome(status == STATUS_COMMITTED);
            List<LockedInvocation> enclosed = binding.getEnclosed();
            // An enclosed invocation is not cancelled from now on: its outcome is that of the transaction.
            enclosed.forEach(stageOwners::remove);
            enclosed.forEach(invocation -> invocation.references.releaseAsync());
            retainedForCommit.forEach(owner -> owner.references.releaseAsync());
            stageOwners.forEach(owner -> owner.interrupter.onCommitEnded(this));
        });
    }
}
