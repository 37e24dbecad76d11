package dev.redlock.spring.internal.invocation;

/** Tracks how much of an invocation's work was committed under a valid lease. */
final class CommitTracker {
    private enum Committed {
        NOTHING,
        /** The latest transaction that the body began. The body may do more work. */
        LATEST_INNER_TRANSACTION,
        /** The transaction around the body. */
        ENCLOSING_TRANSACTION
    }

    private Committed committed = Committed.NOTHING;
    private int enclosingTransactionCount;
    private boolean resultPending;

    synchronized void onEnclosingTransactionJoined() {
        enclosingTransactionCount++;
        // Retry advice runs the body again, and an earlier attempt's commit does not cover this attempt.
        committed = Committed.NOTHING;
    }

    synchronized void onEnclosingTransactionEnded(boolean committedWrites) {
        if (--enclosingTransactionCount == 0 && committedWrites) {
            committed = Committed.ENCLOSING_TRANSACTION;
        }
    }

    synchronized void onInnerTransactionEnded(boolean succeeded) {
        if (enclosingTransactionCount == 0 && committed != Committed.ENCLOSING_TRANSACTION) {
            committed = succeeded ? Committed.LATEST_INNER_TRANSACTION : Committed.NOTHING;
        }
    }

    /** The work continues after the method has returned, so no commit covers all of it. */
    synchronized void markResultPending() {
        resultPending = true;
    }

    synchronized boolean hasEnclosingTransaction() {
        return enclosingTransactionCount > 0;
    }

    /** Whether a transaction may commit only under a valid lease. */
    synchronized boolean requiresLease(boolean readOnly) {
        return !isCommitted(readOnly);
    }

    /** Whether the invocation's outcome is unaffected by a later loss of the lease. */
    synchronized boolean isOutcomeCommitted(boolean returnedNormally) {
        return !resultPending && isCommitted(returnedNormally);
    }

    private boolean isCommitted(boolean acceptInnerTransaction) {
        return committed == Committed.ENCLOSING_TRANSACTION
                || (committed == Committed.LATEST_INNER_TRANSACTION && acceptInnerTransaction);
    }
}
