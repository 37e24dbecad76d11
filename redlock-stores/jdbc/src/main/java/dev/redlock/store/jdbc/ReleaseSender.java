package dev.redlock.store.jdbc;

import dev.redlock.store.common.HashedClaimRequest;
import java.sql.SQLException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Releases claims. A failed release is repeated if the claim may have a reservation, which would outlast its lease. */
final class ReleaseSender {
    private final ClaimTable table;
    private final Runnable onReleased;
    private final Queue<Release> failedReleases = new ConcurrentLinkedQueue<>();

    private record Release(HashedClaimRequest request, int lastGeneration, long retainUntilNanos) {}

    ReleaseSender(ClaimTable table, Runnable onReleased) {
        this.table = table;
        this.onReleased = onReleased;
    }

    void release(HashedClaimRequest request, int lastGeneration, long retentionNanos, boolean mayBeReserved)
            throws SQLException {
        Release release = new Release(request, lastGeneration, System.nanoTime() + retentionNanos);
        try {
            send(release);
        } catch (SQLException e) {
            if (mayBeReserved) {
                failedReleases.add(release);
            }
            throw e;
        }
    }

    /** Only the heartbeat thread calls it. */
    void retryFailedReleases() throws SQLException {
        for (Release release = failedReleases.peek(); release != null; release = failedReleases.peek()) {
            send(release);
            failedReleases.remove();
        }
    }

    private void send(Release release) throws SQLException {
        long retentionNanos = Math.max(0, release.retainUntilNanos() - System.nanoTime());
        table.release(release.request(), release.lastGeneration(), retentionNanos);
        onReleased.run();
    }
}
