package dev.redlock.internal.redis.failover;

import dev.redlock.internal.quorum.transport.NodeResponse.Failure;
import dev.redlock.internal.redis.connection.CancellableSocket;
import dev.redlock.internal.redis.connection.JedisConnectionFactory;
import dev.redlock.internal.redis.connection.NodeAddress;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;

/** Polls one discovery node for the primary. Each has a thread, so a frozen one delays no other. */
final class TopologyPoller {
    private static final long MIN_INTERVAL_MILLIS = 50;
    private static final long INTERVAL_MILLIS = 500;

    private final Topology topology;
    private final NodeAddress address;
    private final JedisConnectionFactory server;
    private final Runnable onResult;
    private final CancellableSocket socket = new CancellableSocket();
    private final Semaphore triggers = new Semaphore(0);
    private volatile @Nullable TopologySnapshot snapshot;
    private volatile @Nullable Failure failure;

    TopologyPoller(Topology topology, NodeAddress address, Runnable onResult) {
        this.topology = topology;
        this.address = address;
        this.server = topology.createDiscoveryConnectionFactory(address);
        this.onResult = onResult;
    }

    /** Returns null unless the last poll succeeded. */
    @Nullable
    TopologySnapshot getSnapshot() {
        return snapshot;
    }

    /** Returns null unless the last poll failed. */
    @Nullable
    Failure getFailure() {
        return failure;
    }

    void run() {
        Connection connection = null;
        try {
            while (!socket.isCancelled()) {
                try {
                    connection = connection != null ? connection : server.openConnection(socket);
                    snapshot = topology.readSnapshot(connection, address);
                    failure = null;
                } catch (RuntimeException e) {
                    Failure cause = server.translateFailure(e);
                    snapshot = null;
                    failure = new Failure(topology.addAdvice(cause.reason()), cause.permanent());
                    connection = null;
                    socket.closeCurrent();
                }
                onResult.run();
                Thread.sleep(MIN_INTERVAL_MILLIS);
                if (triggers.tryAcquire(INTERVAL_MILLIS - MIN_INTERVAL_MILLIS, TimeUnit.MILLISECONDS)) {
                    triggers.drainPermits();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void triggerPoll() {
        triggers.release();
    }

    void close() {
        socket.cancel();
        triggerPoll();
    }
}
