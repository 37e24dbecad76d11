package dev.redlock.store.etcd;

import dev.redlock.store.common.LeaseTiming;
import dev.redlock.store.common.SessionQueue.Session;
import io.etcd.jetcd.lease.LeaseGrantResponse;
import io.etcd.jetcd.lease.LeaseKeepAliveResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The one etcd lease to which a client attaches its entries. */
final class EtcdSession {
    private static final Duration BACKOFF_RESET_INTERVAL = Duration.ofSeconds(5);

    private final EtcdConnection connection;
    private final Duration lease;
    private volatile long leaseId;
    private long lastConnectedNanos = System.nanoTime();

    EtcdSession(EtcdConnection connection, Duration lease) {
        this.connection = connection;
        this.lease = lease;
    }

    /** Returns the id of the etcd lease. It is never 0, with which a key would not expire. */
    long requireLeaseId() throws Exception {
        if (leaseId == 0) {
            // Throws the reason why no session could be opened, if it still applies.
            readRaftTerm(LeaseTiming.computeCallTimeout(lease));
            throw new IllegalStateException("this client has no session yet");
        }
        return leaseId;
    }

    /** Opens or renews the session. Only one thread may call it. */
    Session sendHeartbeat() throws Exception {
        long sentNanos = System.nanoTime();
        try {
            Duration ttl = Duration.ofSeconds(leaseId == 0 ? openSession() : renewSession());
            lastConnectedNanos = System.nanoTime();
            return new Session(
                    leaseId,
                    LeaseTiming.computeDeadlineNanos(sentNanos, ttl),
                    ttl.dividedBy(3).minusNanos(System.nanoTime() - sentNanos));
        } catch (ExecutionException e) {
            Optional<String> accessError = EtcdErrors.findAccessError(e);
            if (accessError.isPresent()) {
                throw new IllegalArgumentException(
                        "etcd denies access (" + accessError.get() + "). Set redlock.username and redlock.password to a"
                                + " user who may read and write the prefix redlock/.",
                        e);
            }
            if (EtcdErrors.isUnavailable(e)
                    && System.nanoTime() - lastConnectedNanos > BACKOFF_RESET_INTERVAL.toNanos()) {
                connection.resetBackoff();
                lastConnectedNanos = System.nanoTime();
            }
            throw e;
        }
    }

    /** Returns the TTL in seconds. */
    private long openSession() throws Exception {
        Duration timeout = LeaseTiming.computeCallTimeout(lease);
        // Granting a lease needs no permission, so a read checks the user's.
        readRaftTerm(timeout);
        LeaseGrantResponse response =
                awaitResponse(connection.getClient().getLeaseClient().grant(roundUpToSeconds(lease)), timeout);
        leaseId = response.getID();
        return response.getTTL();
    }

    /** Returns the TTL in seconds. */
    private long renewSession() throws Exception {
        // Short, so that there is time to try the other members when one hangs.
        Duration timeout = lease.dividedBy(5);
        try {
            LeaseKeepAliveResponse response = sendKeepAlive(timeout);
            // A leader renews without a quorum, so a deposed one may have responded. A read does need a quorum.
            long term = readRaftTerm(timeout);
            if (term != response.getHeader().getRaftTerm()) {
                throw new IllegalStateException("the Raft term changed from "
                        + response.getHeader().getRaftTerm() + " to " + term + " during a renewal");
            }
            return response.getTTL();
        } catch (ExecutionException e) {
            if (EtcdErrors.isLeaseNotFound(e)) {
                return openSession();
            }
            throw e;
        }
    }

    private LeaseKeepAliveResponse sendKeepAlive(Duration timeout) throws Exception {
        try {
            return awaitResponse(connection.getClient().getLeaseClient().keepAliveOnce(leaseId), timeout);
        } catch (ExecutionException e) {
            if (!EtcdErrors.isAuthTokenStale(e)) {
                throw e;
            }
            // jetcd authenticates again when a read is rejected, but not when a keep-alive is.
            readRaftTerm(timeout);
            return awaitResponse(connection.getClient().getLeaseClient().keepAliveOnce(leaseId), timeout);
        }
    }

    private long readRaftTerm(Duration timeout) throws Exception {
        return awaitResponse(connection.getClient().getKVClient().get(EtcdKeys.TOKEN_RANGE), timeout)
                .getHeader()
                .getRaftTerm();
    }

    static <T> T awaitResponse(Future<T> response, Duration timeout)
            throws InterruptedException, ExecutionException, TimeoutException {
        return response.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    }

    static long roundUpToSeconds(Duration duration) {
        return duration.plusSeconds(1).minusNanos(1).toSeconds();
    }
}
