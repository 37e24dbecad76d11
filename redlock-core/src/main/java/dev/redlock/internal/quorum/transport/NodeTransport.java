package dev.redlock.internal.quorum.transport;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens connections to one node. No method blocks. */
public interface NodeTransport {

    /** Returns the node's name in messages and node lists, without credentials. */
    String getAddress();

    /** Starts connecting, and reports {@code onConnected} or {@code onFailure}. A connection is never re-established. */
    Connection connect(RequestQueue queue, Listener listener);

    /** Stops the transport's threads. */
    void close();

    /** One connection, which sends the batches of its queue in order, each at most once. */
    interface Connection {

        /** Signals that the queue, which the connection found empty, has a request. Any thread may call this. */
        void flush();

        /** Subscribes to this client's notifications, which may be lost. */
        void subscribe(String clientId);

        void close();
    }

    /** Receives a connection's events, on any thread. */
    interface Listener {

        /** The server is a primary with this run id. */
        void onConnected(String runId);

        /** Delivers the responses to the oldest batch in flight, in its order. */
        void onResponses(List<NodeResponse> responses, long elapsedNanos);

        /** A key that this queue entry waits for was released. With null, notifications may have been lost. */
        void onNotification(@Nullable String queueEntry);

        /** Reports the server's eviction policy, or null if it evicts nothing. */
        void onEvictionPolicy(@Nullable String policy);

        /** Parks the connection's idle thread. See {@link dev.redlock.spi.EventLoop#parkStoreThread}. */
        void parkSender(long timeoutNanos);

        /** The connection has ended. */
        void onFailure(NodeResponse.Failure failure);
    }
}
