package dev.redlock.spring.jdbc;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A check whose transaction is still open, and so still holds the key's row. */
final class FenceSynchronization implements TransactionSynchronization {
    private static final ThreadLocal<List<FenceSynchronization>> SUSPENDED = ThreadLocal.withInitial(ArrayList::new);

    private final JdbcFence fence;
    private final String keyHash;
    private final Object connection;
    private @Nullable RuntimeException failure;
    private boolean committed;

    private FenceSynchronization(JdbcFence fence, String keyHash, Object connection) {
        this.fence = fence;
        this.keyHash = keyHash;
        this.connection = connection;
    }

    /** Rejects a check that would deadlock with a transaction that this thread has suspended. */
    static FenceSynchronization register(JdbcFence fence, String keyHash, Object connection) {
        for (FenceSynchronization other : SUSPENDED.get()) {
            if (other.fence.equals(fence) && other.keyHash.equals(keyHash) && !other.connection.equals(connection)) {
                throw new IllegalStateException(
                        "A suspended transaction of this thread has fenced the same key, so this"
                                + " one would deadlock with it. Join that transaction instead of using REQUIRES_NEW.");
            }
        }
        FenceSynchronization check = new FenceSynchronization(fence, keyHash, connection);
        TransactionSynchronizationManager.registerSynchronization(check);
        return check;
    }

    /** Prevents the commit, even if the application catches the exception. */
    void markFailed(RuntimeException failure) {
        this.failure = failure;
    }

    /** First, so that a transaction begun by another {@code afterCommit} finds the row free. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void suspend() {
        if (!committed) {
            SUSPENDED.get().add(this);
        }
    }

    @Override
    public void resume() {
        SUSPENDED.get().remove(this);
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public void afterCommit() {
        committed = true;
    }
}
