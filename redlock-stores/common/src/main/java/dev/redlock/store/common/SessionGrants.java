package dev.redlock.store.common;

import dev.redlock.spi.Claim;
import dev.redlock.store.common.SessionQueue.Session;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The client's current session, and the grants whose deadlines follow it. */
final class SessionGrants {
    private record Grant(long sessionId, Claim.Listener listener) {}

    private final Map<String, Grant> grantsByClaimId = new ConcurrentHashMap<>();
    private volatile @Nullable Session session;

    /** Extends the grants of this session, and ends those of any other. */
    void updateSession(Session current) {
        session = current;
        for (Grant grant : grantsByClaimId.values()) {
            grant.listener()
                    .onDeadlineChanged(grant.sessionId() == current.id() ? current.deadlineNanos() : System.nanoTime());
        }
    }

    boolean isSessionAlive() {
        return isAlive(session);
    }

    /** Returns the grant's first deadline. Throws unless its session is the current one and is known to be alive. */
    long addGrant(String claimId, long sessionId, Claim.Listener listener) {
        Session current = session;
        if (current == null || current.id() != sessionId || !isAlive(current)) {
            throw new IllegalStateException(
                    "no recent heartbeat has confirmed the session 0x" + Long.toHexString(sessionId));
        }
        grantsByClaimId.put(claimId, new Grant(sessionId, listener));
        return current.deadlineNanos();
    }

    void removeGrant(String claimId) {
        grantsByClaimId.remove(claimId);
    }

    private static boolean isAlive(@Nullable Session session) {
        return session != null && session.deadlineNanos() - System.nanoTime() > 0;
    }
}
