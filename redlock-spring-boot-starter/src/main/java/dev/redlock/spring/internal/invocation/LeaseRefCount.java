package dev.redlock.spring.internal.invocation;

import dev.redlock.Lease;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Closes a lease when its last reference is released. The invocation has the first reference. Each transaction around
 * the body, each borrowing invocation and each commit of a reactive stage adds one.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class LeaseRefCount {
    private final AtomicInteger referenceCount = new AtomicInteger(1);
    private final CompletableFuture<@Nullable Void> released = new CompletableFuture<>();
    private final Lease lease;
    private final @Nullable LeaseRefCount lender;
    private final Runnable onReleased;
    private volatile boolean releasedWhileValid;

    /** @param lender the count to decrement instead of closing {@code lease}, if the lease is borrowed */
    LeaseRefCount(Lease lease, @Nullable LeaseRefCount lender, Runnable onReleased) {
        this.lease = lease;
        this.lender = lender;
        this.onReleased = onReleased;
    }

    /** Adds a reference, unless the last one has been released. */
    boolean tryRetain() {
        return referenceCount.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    /** Releases a reference. For the last one, waits until the store has confirmed. */
    void release() {
        if (decrement()) {
            try {
                if (lender == null) {
                    lease.close();
                } else {
                    lender.release();
                }
            } finally {
                notifyReleased();
            }
        }
    }

    void releaseAsync() {
        if (decrement()) {
            if (lender == null) {
                lease.closeAsync().thenRun(this::notifyReleased);
            } else {
                lender.releaseAsync();
                notifyReleased();
            }
        }
    }

    /** Whether the lease became invalid before the last reference was released. */
    boolean isLost() {
        // Read in this order, because releasedWhileValid is written before the lease is closed.
        return !lease.isValid() && !releasedWhileValid;
    }

    CompletableFuture<@Nullable Void> getReleased() {
        return released;
    }

    private boolean decrement() {
        boolean last = referenceCount.decrementAndGet() == 0;
        if (last) {
            releasedWhileValid = lease.isValid();
        }
        return last;
    }

    private void notifyReleased() {
        try {
            onReleased.run();
        } finally {
            released.complete(null);
        }
    }
}
