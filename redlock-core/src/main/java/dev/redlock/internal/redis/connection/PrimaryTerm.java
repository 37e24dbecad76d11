package dev.redlock.internal.redis.connection;

import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.redis.script.ScriptProtocol;
import java.util.List;
import java.util.function.UnaryOperator;
import redis.clients.jedis.Connection;

/** A server's uninterrupted time as a primary, as one connection sees it. Only state from that time is trusted. */
public interface PrimaryTerm {

    /** An independent server's writes need no confirmation. */
    PrimaryTerm STANDALONE = info -> {
        info.requirePrimary(false);
        return info.getRunId();
    };

    /** Returns the run id that the state must have, or throws if the server cannot be a node. */
    String getStateRunId(ServerInfo info);

    /** Prepares a new connection. Returns the function that follows each batch, and replaces unconfirmed responses. */
    default UnaryOperator<List<NodeResponse>> begin(Connection connection, ServerInfo info, ScriptProtocol protocol) {
        return UnaryOperator.identity();
    }
}
