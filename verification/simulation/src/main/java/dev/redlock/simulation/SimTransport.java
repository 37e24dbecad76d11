package dev.redlock.simulation;

import dev.redlock.internal.quorum.transport.NodeTransport;
import dev.redlock.internal.quorum.transport.RequestQueue;
import org.jspecify.annotations.Nullable;

/** The network between one client and one node. */
final class SimTransport implements NodeTransport {

    final SimClient client;
    final SimNode node;
    final SimPipe requests;
    final SimPipe responses;

    /** As if the server denied PUBLISH, or the subscription were lost. */
    boolean dropsNotifications;

    private final EventScheduler scheduler;
    private @Nullable SimConnection connection;
    private long lastImpairedNanos;

    SimTransport(SimCluster cluster, SimClient client, SimNode node) {
        this.scheduler = cluster.scheduler;
        this.client = client;
        this.node = node;
        this.requests = cluster.createPipe();
        this.responses = cluster.createPipe();
    }

    @Override
    public String getAddress() {
        return client.settings.addressPrefix() + node.name;
    }

    @Override
    public Connection connect(RequestQueue queue, Listener listener) {
        connection = new SimConnection(scheduler, this, queue, listener);
        connection.open();
        return connection;
    }

    @Override
    public void close() {}

    boolean isConnected() {
        return connection != null && connection.isEstablished();
    }

    /** Returns whether the client has reached the node without any interruption or delay since that time. */
    boolean isHealthySince(long sinceNanos) {
        return connection != null
                && connection.isUsableSince(sinceNanos)
                && !requests.isImpaired()
                && !responses.isImpaired()
                && lastImpairedNanos <= sinceNanos
                && client.isRunningSince(sinceNanos);
    }

    void partition() {
        traceFault("is partitioned");
        requests.block();
        responses.block();
    }

    void blockRequests() {
        traceFault("blocks requests");
        requests.block();
    }

    void blockResponses() {
        traceFault("blocks responses");
        responses.block();
    }

    void addDelay(long maxDelayNanos) {
        traceFault("delays messages by up to " + EventScheduler.formatMillis(maxDelayNanos));
        requests.setMaxExtraDelay(maxDelayNanos);
        responses.setMaxExtraDelay(maxDelayNanos);
    }

    void restore() {
        traceFault("is restored");
        // A delayed message may still be in flight.
        long delayNanos = 2 * requests.getMaxExtraDelayNanos();
        lastImpairedNanos = Math.max(lastImpairedNanos, scheduler.getNanos() + delayNanos);
        requests.restore();
        responses.restore();
    }

    /** Drops the buffered messages. The connection may then stall until its timeout, so it counts as impaired. */
    void dropMessagesAndRestore() {
        requests.takeBuffered();
        responses.takeBuffered();
        restore();
        lastImpairedNanos += 3 * EventScheduler.SECOND;
    }

    /** Closes the connection at the client's end only, so a request in flight can still arrive. */
    void resetConnection() {
        traceFault("is reset");
        if (connection != null) {
            connection.failAtClient("Connection reset");
        }
    }

    /** Partitions and resets the connection, so that the client does not wait for this node. */
    void disconnect() {
        partition();
        resetConnection();
    }

    private void traceFault(String description) {
        scheduler.trace(() -> "! " + this + " " + description);
    }

    @Override
    public String toString() {
        return client.name + "-" + node.name;
    }
}
