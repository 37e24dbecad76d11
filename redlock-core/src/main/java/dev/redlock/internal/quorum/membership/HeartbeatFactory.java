package dev.redlock.internal.quorum.membership;

import dev.redlock.internal.quorum.transport.NodeRequest;

/** Creates the heartbeats of one client. */
interface HeartbeatFactory {

    /** With {@code closing}, the heartbeat removes the client from its registration. */
    NodeRequest.Heartbeat createHeartbeat(Node node, boolean closing);
}
