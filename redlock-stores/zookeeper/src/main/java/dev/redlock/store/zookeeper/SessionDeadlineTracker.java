package dev.redlock.store.zookeeper;

import dev.redlock.store.common.LeaseTiming;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Computes a lower bound of a session's expiry. Only the leader expires sessions, and a follower reports a client's
 * requests to it only every half tick, which is at most a quarter of the timeout. So a heartbeat counts only once a
 * later one, sent after that delay, has been committed by a quorum.
 */
final class SessionDeadlineTracker {
    private record Heartbeat(long sentNanos, long respondedNanos) {}

    private final Queue<Heartbeat> unreportedHeartbeats = new ArrayDeque<>();
    private long lastReportedNanos;

    /** Starts from a time that is known to be before the session was created. */
    SessionDeadlineTracker(long createdAfterNanos) {
        lastReportedNanos = createdAfterNanos;
    }

    /** Records a committed heartbeat, and returns the time before which the session cannot expire. */
    long recordHeartbeat(long sentNanos, long respondedNanos, Duration sessionTimeout) {
        while (!unreportedHeartbeats.isEmpty()
                && sentNanos - unreportedHeartbeats.element().respondedNanos() >= sessionTimeout.toNanos() / 4) {
            lastReportedNanos = unreportedHeartbeats.remove().sentNanos();
        }
        unreportedHeartbeats.add(new Heartbeat(sentNanos, respondedNanos));
        return LeaseTiming.computeDeadlineNanos(lastReportedNanos, sessionTimeout);
    }
}
