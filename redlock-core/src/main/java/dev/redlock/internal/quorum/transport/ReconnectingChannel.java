package dev.redlock.internal.quorum.transport;

import dev.redlock.internal.quorum.transport.NodeResponse.Failure;
import dev.redlock.spi.EventLoop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a connection to one node, and fails the requests of one that breaks or stalls. A request is never replayed on
 * another connection, where it could reach a restarted server. Only releases are, because their owners are finished.
 */
public final class ReconnectingChannel {
    /** The interval at which {@link #tick} must be called. */
    public static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** Counted in ticks and not by the clock, so that a pause of this process does not look like a stalled node. */
    private static final int MAX_SILENT_TICKS = 8;

    private static final long MIN_RETRY_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MAX_RETRY_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(320);
    private static final int MAX_PENDING_RELEASES = 10_000;

    /** Receives the channel's events, in loop tasks. */
    public interface Listener {

        /** Requests that are sent here precede all others on the connection. */
        void onConnected(String runId);

        /** Called for every response from the node, before its request's own callback. */
        void onResponse(NodeResponse response);

        /** With {@code stalled}, the node stopped responding; otherwise the connection was closed or refused. */
        void onDisconnected(Failure failure, boolean stalled);

        void onNotification(@Nullable String queueEntry);
    }

    private final NodeTransport transport;
    private final EventLoop loop;
    private final Listener listener;
    private final LatencyTracker latency = new LatencyTracker();
    private final Deque<NodeRequest.Release> pendingReleases = new ArrayDeque<>();

    private @Nullable OpenConnection current;
    private EventLoop.Timer retryTimer = EventLoop.Timer.NONE;
    private long retryDelayNanos = MIN_RETRY_DELAY_NANOS;
    private @Nullable String subscriberId;
    private @Nullable String evictionPolicy;
    private Failure lastFailure = new Failure("not connected yet");
    private boolean closed;

    public ReconnectingChannel(NodeTransport transport, EventLoop loop, Listener listener) {
        this.transport = transport;
        this.loop = loop;
        this.listener = listener;
    }

    public void connect() {
        current = new OpenConnection();
        current.connection = transport.connect(current.queue, current);
    }

    public boolean isConnected() {
        return current != null && current.connected;
    }

    public boolean isIdle() {
        return current == null || current.queue.isIdle();
    }

    public LatencyTracker getLatency() {
        return latency;
    }

    public @Nullable String getEvictionPolicy() {
        return evictionPolicy;
    }

    public void send(NodeRequest request, Consumer<NodeResponse> onResponse) {
        send(new PendingRequest(request, onResponse));
    }

    public void send(PendingRequest pending) {
        OpenConnection open = current;
        if (open == null || !open.connected) {
            fail(pending, lastFailure);
            return;
        }
        switch (open.queue.add(pending)) {
            case NEEDS_FLUSH -> loop.runAfterDrain(open.connection::flush);
            case FULL -> fail(pending, new Failure("too many requests are queued"));
            case QUEUED -> {}
        }
    }

    /** Returns whether the request was still unsent, in which case it gets no response. */
    public boolean cancel(PendingRequest pending) {
        return current != null && current.queue.cancel(pending);
    }

    public boolean isUnsent(PendingRequest pending) {
        return current != null && current.queue.isUnsent(pending);
    }

    private void fail(PendingRequest pending, Failure failure) {
        keepIfRelease(pending.request);
        loop.execute(() -> pending.onResponse.accept(failure));
    }

    private void keepIfRelease(NodeRequest failedRequest) {
        if (failedRequest instanceof NodeRequest.Release release) {
            if (pendingReleases.size() == MAX_PENDING_RELEASES) {
                pendingReleases.removeFirst();
            }
            pendingReleases.add(new NodeRequest.Release(
                    release.keys(), release.owner(), "", NodeRequest.QueueAction.REMOVE, release.withdrawal()));
        }
    }

    private void resendReleases() {
        for (int count = pendingReleases.size(); count > 0; count--) {
            send(pendingReleases.remove(), _ -> {});
        }
    }

    /** Subscribes this and every later connection to the client's notifications. */
    public void subscribe(String clientId) {
        if (subscriberId == null) {
            subscriberId = clientId;
            if (current != null && current.connected) {
                current.connection.subscribe(clientId);
            }
        }
    }

    public void tick() {
        latency.tick();
        if (current != null && current.connected) {
            current.queue.setKeysPerShare(latency.computeKeysPerShare());
            current.silentTickCount = current.queue.checkProgress() ? 0 : current.silentTickCount + 1;
            if (current.silentTickCount > MAX_SILENT_TICKS) {
                disconnect(new Failure("no response for 2 seconds"), true);
            }
        }
    }

    /** The node works, so failed releases are sent again, and the next reconnect is not delayed. */
    public void onHeartbeatAck() {
        resendReleases();
        retryDelayNanos = MIN_RETRY_DELAY_NANOS;
    }

    /** Closes the connection, and schedules the next. */
    public void disconnect(Failure failure) {
        disconnect(failure, false);
    }

    private void disconnect(Failure failure, boolean stalled) {
        OpenConnection ended = current;
        if (ended == null) {
            return;
        }
        current = null;
        lastFailure = failure;
        ended.connection.close();
        ended.queue.takeAll().forEach(pending -> fail(pending, failure));
        if (!closed) {
            listener.onDisconnected(failure, stalled);
            retryTimer = loop.schedule(retryDelayNanos, this::connect);
            retryDelayNanos = Math.min(MAX_RETRY_DELAY_NANOS, retryDelayNanos * 2);
        }
    }

    public void close() {
        closed = true;
        retryTimer.cancel();
        disconnect(new Failure("the lock client is closed"));
        transport.close();
    }

    /** Moves one connection's events into the event loop, and ignores them once it has been replaced. */
    private final class OpenConnection implements NodeTransport.Listener {
        final RequestQueue queue = new RequestQueue();

        @SuppressWarnings("NullAway.Init") // Set in the task that creates this object.
        NodeTransport.Connection connection;

        boolean connected;
        int silentTickCount;

        private void runIfCurrent(Runnable task) {
            loop.execute(() -> {
                if (current == this) {
                    task.run();
                }
            });
        }

        @Override
        public void onConnected(String runId) {
            runIfCurrent(() -> {
                connected = true;
                listener.onConnected(runId);
                if (current != this) {
                    return;
                }
                resendReleases();
                if (subscriberId != null) {
                    connection.subscribe(subscriberId);
                }
            });
        }

        @Override
        public void onResponses(List<NodeResponse> responses, long elapsedNanos) {
            runIfCurrent(() -> {
                silentTickCount = 0;
                latency.recordCall(elapsedNanos);
                List<PendingRequest> batch = queue.takeOldestInFlight();
                for (int i = 0; i < batch.size(); i++) {
                    if (responses.get(i) instanceof Failure) {
                        keepIfRelease(batch.get(i).request);
                    }
                    listener.onResponse(responses.get(i));
                    batch.get(i).onResponse.accept(responses.get(i));
                }
            });
        }

        @Override
        public void onNotification(@Nullable String queueEntry) {
            runIfCurrent(() -> listener.onNotification(queueEntry));
        }

        @Override
        public void onEvictionPolicy(@Nullable String policy) {
            runIfCurrent(() -> evictionPolicy = policy);
        }

        @Override
        public void parkSender(long timeoutNanos) {
            loop.parkStoreThread(timeoutNanos);
        }

        @Override
        public void onFailure(Failure failure) {
            runIfCurrent(() -> disconnect(failure));
        }
    }
}
