package dev.redlock.simulation;

import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.redis.script.DataSetIdentity;
import dev.redlock.internal.redis.script.ScriptProtocol;
import dev.redlock.internal.redis.script.ScriptRunner;
import java.util.List;
import java.util.SortedMap;
import java.util.function.LongSupplier;
import org.luaj.vm2.LuaValue;

/** A simulated keyspace on which a test runs the scripts directly, with no client. */
final class ScriptTarget {
    static final String SERVER_IDENTITY = "term";

    final StringBuilder messages = new StringBuilder();
    Keyspace keyspace;

    ScriptTarget(LongSupplier wallMicros) {
        keyspace = new Keyspace(wallMicros, (channel, message) -> messages.append(channel + " " + message + ";"));
    }

    ScriptProtocol connect(String runId) {
        return connect(
                runId,
                (script, keys, arguments) -> new ScriptRunner.Result(
                        LuaEngine.runScript(keyspace, script, keys, arguments), SERVER_IDENTITY));
    }

    static ScriptProtocol connect(String runId, ScriptRunner runner) {
        return new ScriptProtocol(SimNode.PREFIX, new DataSetIdentity(runId, SERVER_IDENTITY, 0), runner);
    }

    /** Registers a client on the connection, and returns the node's incarnation. */
    static String register(ScriptProtocol connection) {
        NodeRequest heartbeat = new NodeRequest.Heartbeat(
                "nonce", NodeRequest.Session.NONE, "", false, 1000, List.of("n0"), List.of("-"), List.of(), List.of());
        return ((NodeResponse.HeartbeatAck)
                        connection.exchange(List.of(heartbeat)).getFirst())
                .session()
                .incarnation();
    }

    static void admit(ScriptProtocol connection) {
        connection.exchange(List.of(new NodeRequest.Admit(register(connection), 0)));
    }

    long getTtlMillis(String key) {
        return keyspace.getTtlMillis(LuaValue.valueOf(SimNode.PREFIX + key));
    }

    SortedMap<String, String> getContents() {
        SortedMap<String, String> contents = keyspace.getContents();
        if (!messages.isEmpty()) {
            contents.put("messages", messages.toString());
        }
        return contents;
    }

    void clear() {
        keyspace.clear();
        messages.setLength(0);
    }
}
