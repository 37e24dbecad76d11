package dev.redlock.internal.quorum.transport;

import java.util.function.Consumer;

/** One request to one node. Unless it is cancelled before it is sent, it gets exactly one response, in a loop task. */
public final class PendingRequest {
    final NodeRequest request;
    final Consumer<NodeResponse> onResponse;

    /** Whether no caller waits for the response, so that the connection may read it late. */
    final boolean background;

    /** Guarded by the request queue. */
    boolean queued;

    public PendingRequest(NodeRequest request, Consumer<NodeResponse> onResponse) {
        this(request, onResponse, false);
    }

    public PendingRequest(NodeRequest request, Consumer<NodeResponse> onResponse, boolean background) {
        this.background = background;
        this.request = request;
        this.onResponse = onResponse;
    }
}
