package dev.redlock.spring.internal.invocation;

import dev.redlock.spring.internal.invocation.LockOperation.ClientKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The invocations that take part in one transaction. It cannot commit without their leases, and keeps the leases of
 * the invocations that it encloses until it ends. No method calls an invocation while holding this monitor.
 */
final class TransactionBinding {
    private final boolean readOnly;

    // Guarded by this.
    private final Set<LockedInvocation> enclosed = new LinkedHashSet<>();
    private final Map<ClientKey, LockedInvocation> lenders = new HashMap<>();
    private final Set<ClientKey> keysHeldBeforeSnapshot = new HashSet<>();
    private boolean ended;

    TransactionBinding(boolean readOnly) {
        this.readOnly = readOnly;
    }

    /** Returns false if {@code invocation} is enclosed already, or the transaction has ended. */
    synchronized boolean addEnclosed(LockedInvocation invocation) {
        if (ended || !enclosed.add(invocation)) {
            return false;
        }
        for (String key : invocation.keys) {
            ClientKey clientKey = invocation.operation.qualifyKey(key);
            // A synchronous invocation does not lend its keys, because its thread can also reenter them.
            if (invocation.operation.isAsynchronous()) {
                lenders.putIfAbsent(clientKey, invocation);
            }
            if (!invocation.operation.attribute.allowStaleReads) {
                keysHeldBeforeSnapshot.add(clientKey);
            }
        }
        return true;
    }

    synchronized List<LockedInvocation> getEnclosed() {
        return List.copyOf(enclosed);
    }

    synchronized @Nullable LockedInvocation findLender(ClientKey key) {
        return lenders.get(key);
    }

    synchronized boolean isHeldSinceBeforeSnapshot(ClientKey key) {
        return keysHeldBeforeSnapshot.contains(key);
    }

    void ensureMayCommit() {
        getEnclosed().forEach(invocation -> invocation.ensureMayCommit(readOnly));
    }

    /** Records the transaction's outcome. Only the first call has an effect. */
    void recordOutcome(boolean committed) {
        synchronized (this) {
            if (ended) {
                return;
            }
            ended = true;
        }
        getEnclosed().forEach(invocation -> invocation.commits.onEnclosingTransactionEnded(committed && !readOnly));
    }
}
