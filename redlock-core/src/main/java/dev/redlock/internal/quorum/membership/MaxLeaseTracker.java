package dev.redlock.internal.quorum.membership;

import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.Registration;
import dev.redlock.spi.support.ClockDrift;
import java.util.concurrent.TimeUnit;

/** The longest lease that any client may hold, which is how long a node that lost its state must not vote. */
final class MaxLeaseTracker implements HeartbeatScheduler.Listener {
    private final QuorumConfig config;
    private final long[] reportedNanos;
    private long maxLeaseNanos;

    MaxLeaseTracker(QuorumConfig config, int nodeCount) {
        this.config = config;
        this.reportedNanos = new long[nodeCount];
        this.maxLeaseNanos = config.leaseNanos();
    }

    long getRecoveryWaitNanos() {
        return config.skipRecoveryWait() ? 0 : ClockDrift.addMargin(maxLeaseNanos);
    }

    @Override
    public void onHeartbeatAck(Node node, NodeResponse.HeartbeatAck ack, long sentNanos) {
        long leaseMillis = ack.maxUnregisteredLeaseMillis();
        for (Registration registration : ack.registrations()) {
            if (registration.status() != Registration.Status.CLOSED) {
                leaseMillis = Math.max(leaseMillis, registration.leaseMillis());
            }
        }
        reportedNanos[node.getIndex()] = TimeUnit.MILLISECONDS.toNanos(leaseMillis);
        maxLeaseNanos = Math.max(maxLeaseNanos, reportedNanos[node.getIndex()]);
    }

    /** Every client that holds a lease is registered on one of these voters, so only they can lower the maximum. */
    @Override
    public void onVoterQuorum(HeartbeatRound round) {
        maxLeaseNanos = config.leaseNanos();
        for (int index = 0; index < reportedNanos.length; index++) {
            if ((round.respondedNodes() & (1 << index)) != 0) {
                maxLeaseNanos = Math.max(maxLeaseNanos, reportedNanos[index]);
            }
        }
    }
}
