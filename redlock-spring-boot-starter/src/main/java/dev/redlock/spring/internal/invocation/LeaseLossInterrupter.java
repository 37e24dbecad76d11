package dev.redlock.spring.internal.invocation;

import dev.redlock.Lease;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stops an invocation's work when its lease is lost: interrupts the body's thread once, and cancels an asynchronous
 * result. Neither happens during a commit, because that could close the connection and leave the outcome unknown.
 */
final class LeaseLossInterrupter {
    private final Lease lease;
    private final boolean enabled;

    // Guarded by this.
    private final Set<Object> committingTransactions = new HashSet<>();
    private @Nullable Thread bodyThread;
    private @Nullable Thread interruptedThread;
    private boolean interruptDelivered;
    private @Nullable Runnable cancelAction;

    LeaseLossInterrupter(Lease lease, boolean enabled) {
        this.lease = lease;
        this.enabled = enabled;
        if (enabled) {
            lease.onLost(this::deliverLoss);
        }
    }

    synchronized void onBodyStarted() {
        bodyThread = Thread.currentThread();
    }

    /** Clears an interrupt that the body has not consumed. None is delivered afterwards. */
    synchronized void onBodyEnded() {
        bodyThread = null;
        clearOwnInterrupt();
    }

    /** Clears the interrupt again, since advice may have restored the flag. Returns whether one had been delivered. */
    synchronized boolean onAdviceEnded() {
        boolean cleared = clearOwnInterrupt();
        if (cleared) {
            interruptedThread = null;
        }
        return cleared;
    }

    synchronized void onCommitStarted(Object transaction) {
        committingTransactions.add(transaction);
    }

    /** Also called for a transaction that was rolled back without an attempt to commit. */
    void onCommitEnded(Object transaction) {
        synchronized (this) {
            committingTransactions.remove(transaction);
        }
        deliverLoss();
    }

    void setCancelAction(Runnable action) {
        synchronized (this) {
            cancelAction = action;
        }
        deliverLoss();
    }

    /** Interrupts a second time if the lease is lost. */
    void repeatInterrupt() {
        synchronized (this) {
            interruptDelivered = false;
        }
        deliverLoss();
    }

    /** The lease's loss callback. It is idempotent, and has no effect while the lease is valid. */
    @SuppressWarnings("Interruption")
    void deliverLoss() {
        Runnable action;
        synchronized (this) {
            if (!enabled || !committingTransactions.isEmpty() || lease.isValid()) {
                return;
            }
            if (bodyThread != null && !interruptDelivered) {
                interruptDelivered = true;
                // A flag that is set already belongs to other code, and must not be cleared later.
                if (!bodyThread.isInterrupted()) {
                    interruptedThread = bodyThread;
                    bodyThread.interrupt();
                }
            }
            action = cancelAction;
            cancelAction = null;
        }
        if (action != null) {
            action.run();
        }
    }

    private boolean clearOwnInterrupt() {
        boolean interruptedByLoss = Thread.currentThread().equals(interruptedThread);
        if (interruptedByLoss) {
            Thread.interrupted();
        }
        return interruptedByLoss;
    }
}
