package dev.redlock.simulation;

import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.NodeTransport;
import dev.redlock.internal.quorum.transport.RequestQueue;
import dev.redlock.internal.redis.script.DataSetIdentity;
import dev.redlock.internal.redis.script.ScriptProtocol;
import dev.redlock.spi.EventLoop;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replaces a Jedis connection and its subscriber. Like that connection, it has one batch in flight at a time. */
final class SimConnection implements NodeTransport.Connection {

    private static final long CONNECT_TIMEOUT_NANOS = 2 * EventScheduler.SECOND;

    private final EventScheduler scheduler;
    private final SimTransport transport;
    private final SimClient client;
    private final SimNode node;
    private final RequestQueue queue;
    private final NodeTransport.Listener listener;
    private EventLoop.Timer connectTimer = EventLoop.Timer.NONE;
    private long establishedAtNanos = -1;
    private boolean batchInFlight;
    private boolean closed;
    private boolean failed;

    // The server's end.
    private @Nullable ScriptProtocol protocol;
    private @Nullable DataSetIdentity identity;
    private @Nullable String subscribedChannel;

    SimConnection(
            EventScheduler scheduler, SimTransport transport, RequestQueue queue, NodeTransport.Listener listener) {
        this.scheduler = scheduler;
        this.transport = transport;
        this.client = transport.client;
        this.node = transport.node;
        this.queue = queue;
        this.listener = listener;
    }

    void open() {
        connectTimer = scheduler.schedule(CONNECT_TIMEOUT_NANOS, () -> failAtClient("Connect timed out"));
        transport.requests.send(() -> {
            if (closed || !node.isUp()) {
                sendToClient(() -> failAtClient("Connection refused"));
                return;
            }
            DataSetIdentity found = node.getIdentity();
            identity = found;
            protocol = new ScriptProtocol(SimNode.PREFIX, found, node::runScript);
            node.connections.add(this);
            sendToClient(() -> {
                connectTimer.cancel();
                establishedAtNanos = scheduler.getNanos();
                listener.onConnected(found.runId());
            });
        });
    }

    boolean isEstablished() {
        return establishedAtNanos >= 0 && !closed;
    }

    /** A connection that the client has ended by its own shutdown still counts. */
    boolean isUsableSince(long sinceNanos) {
        return establishedAtNanos >= 0
                && (!closed || (!failed && !client.isOpen()))
                && establishedAtNanos <= sinceNanos
                && protocol != null
                && node.getIdentity().equals(identity);
    }

    @Override
    public void flush() {
        client.loop.runInProcess(this::sendNextBatch);
    }

    private void sendNextBatch() {
        if (closed || batchInFlight) {
            return;
        }
        List<NodeRequest> requests = queue.takeBatch();
        if (requests.isEmpty()) {
            return;
        }
        batchInFlight = true;
        SentBatch batch = new SentBatch(client, requests, scheduler.getNanos());
        client.model.onSending(requests);
        transport.requests.send(() -> serveBatch(batch));
    }

    private void serveBatch(SentBatch batch) {
        if (protocol == null) {
            if (node.isUp()) {
                sendToClient(() -> failAtClient("Connection reset"));
            }
            return;
        }
        List<NodeResponse> responses;
        try {
            responses = protocol.exchange(batch.requests());
        } catch (IllegalStateException e) {
            if (node.getIdentity().equals(identity)) {
                throw e;
            }
            scheduler.trace(() -> "    " + transport + " reaches another server");
            sendToClient(() -> failAtClient(e.toString()));
            return;
        }
        List<ClientModel.HeartbeatResult> heartbeats = new ArrayList<>(0);
        for (int i = 0; i < responses.size(); i++) {
            NodeRequest request = batch.requests().get(i);
            NodeResponse response = responses.get(i);
            if (TraceFormatter.isRelevant(response)) {
                scheduler.trace(() -> "    " + transport + (closed ? " (closed) " : " ")
                        + TraceFormatter.formatExchange(request, response));
            }
            if (response instanceof NodeResponse.HeartbeatAck ack) {
                heartbeats.add(node.model.onHeartbeat(client, ack));
            }
            node.model.onServed(batch, request, response);
        }
        sendToClient(() -> {
            batchInFlight = false;
            listener.onResponses(responses, scheduler.getNanos() - batch.sentAtNanos());
            heartbeats.forEach(client.model::onHeartbeatResult);
            flush();
        });
    }

    private void sendToClient(Runnable delivery) {
        transport.responses.send(() -> client.loop.runInProcess(() -> {
            if (!closed) {
                delivery.run();
            }
        }));
    }

    @Override
    public void subscribe(String clientId) {
        transport.requests.send(() -> {
            if (protocol != null) {
                subscribedChannel = ScriptProtocol.getNotificationChannel(SimNode.PREFIX, clientId);
                notifyClient(null);
            }
        });
    }

    void onPublished(String channel, String queueEntry) {
        if (channel.equals(subscribedChannel)) {
            notifyClient(queueEntry);
        }
    }

    private void notifyClient(@Nullable String queueEntry) {
        if (!transport.dropsNotifications) {
            sendToClient(() -> listener.onNotification(queueEntry));
        }
    }

    void closeAtServer(boolean sendReset) {
        protocol = null;
        node.connections.remove(this);
        if (sendReset) {
            sendToClient(() -> failAtClient("Connection reset"));
        }
    }

    void failAtClient(String reason) {
        client.loop.runInProcess(() -> {
            if (!closed) {
                failed = true;
                close();
                listener.onFailure(new NodeResponse.Failure(reason));
            }
        });
    }

    @Override
    public void close() {
        closed = true;
        subscribedChannel = null;
        connectTimer.cancel();
    }
}
