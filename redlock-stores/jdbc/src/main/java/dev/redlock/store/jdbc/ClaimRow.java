package dev.redlock.store.jdbc;

import dev.redlock.spi.support.ConflictRule;

/**
 * A row of the claim table.
 *
 * @param version changes with each write or renewal of the row's lease, and never repeats
 * @param live whether the row takes part in the conflict rule
 * @param overdue whether the database's clock says that the lease has ended, or has not begun
 */
record ClaimRow(
        String keyHash,
        String id,
        int generation,
        State state,
        boolean shared,
        long enqueuedAt,
        String processName,
        long firstToken,
        long lastToken,
        long writtenAtMicros,
        long version,
        long leaseMicros,
        boolean live,
        boolean overdue)
        implements ConflictRule.Entry {

    enum State {
        /** Live until it is overdue. Ignoring it too early costs only fairness. */
        WAITING,
        /** The claim holds the lock, or is checking whether it does. Always live: see {@link LeaseExpiryTracker}. */
        HOLDING,
        /** Live until its reservation ends, if it has one. */
        RELEASED
    }

    @Override
    public boolean holding() {
        return state != State.WAITING;
    }

    /** Identifies the rows of one write. */
    String getVersionId() {
        return id + "/" + generation + "/" + version;
    }
}
