package dev.redlock.internal.redis.script;

import static dev.redlock.internal.redis.script.RespValues.encode;
import static dev.redlock.internal.redis.script.RespValues.getNumber;
import static dev.redlock.internal.redis.script.RespValues.getText;

import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeRequest.KeyRequest;
import dev.redlock.internal.quorum.transport.NodeRequest.Session;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.spi.support.ReservedKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;

/** Turns one connection's requests into script calls, and checks that each reached the same data set. */
public final class ScriptProtocol {
    /** A blank lock key is refused, so no lock uses this one. */
    private static final String PERMISSION_CHECK_KEY = " ";

    private final String prefix;
    private final DataSetIdentity identity;
    private final ScriptRunner runner;
    private final byte[] stateKey;

    /** From the last heartbeat on this connection. The client reads that response before those of later batches. */
    private Session session = Session.NONE;

    private boolean fastPath = true;

    public ScriptProtocol(String prefix, DataSetIdentity identity, ScriptRunner runner) {
        this.prefix = prefix;
        this.identity = identity;
        this.runner = runner;
        this.stateKey = encode(prefix + ReservedKey.NAME);
    }

    /** Returns the channel on which a client's notifications are published. */
    public static String getNotificationChannel(String prefix, String clientId) {
        return prefix + ReservedKey.NAME + ":" + clientId;
    }

    /** Sends every later request through the full rules, so that a test can compare them with the fast path. */
    public void disableFastPath() {
        fastPath = false;
    }

    /**
     * Returns the responses in the order of the requests. Adjacent requests on lock keys share one script call.
     *
     * @throws IllegalStateException if the server behind the connection has changed; the connection must be closed
     */
    public List<NodeResponse> exchange(List<NodeRequest> requests) {
        return send(requests).get();
    }

    /** Like {@link #exchange}, in two steps: it sends all script calls, and the supplier reads their replies. */
    public Supplier<List<NodeResponse>> send(List<NodeRequest> requests) {
        List<SentCall> calls = new ArrayList<>(1);
        List<NodeResponse> responses = new ArrayList<>(requests.size());
        boolean heartbeatInFlight = false;
        for (int index = 0; index < requests.size(); index += calls.getLast().requestCount()) {
            NodeRequest request = requests.get(index);
            if (request instanceof NodeRequest.Heartbeat) {
                // A second heartbeat needs the session that the first returns, or it would count the client twice.
                if (heartbeatInFlight) {
                    receive(calls, responses);
                }
                heartbeatInFlight = true;
            }
            calls.add(
                    switch (request) {
                        case KeyRequest _ -> sendBatch(collectBatch(requests, index));
                        case NodeRequest.Heartbeat heartbeat -> sendHeartbeat(heartbeat);
                        case NodeRequest.Admit admit -> sendAdmit(admit);
                        case NodeRequest.Scan scan -> sendScan(scan);
                    });
        }
        return () -> receive(calls, responses);
    }

    /** A script call whose reply has not been read. */
    private record SentCall(
            int requestCount, Supplier<ScriptRunner.Result> reply, Function<Object, List<NodeResponse>> decoder) {}

    private List<NodeResponse> receive(List<SentCall> calls, List<NodeResponse> responses) {
        for (SentCall call : calls) {
            try {
                responses.addAll(
                        call.decoder().apply(verifyIdentity(call.reply().get())));
            } catch (ScriptErrorException e) {
                responses.addAll(Collections.nCopies(call.requestCount(), e.getFailure()));
            }
        }
        calls.clear();
        return responses;
    }

    /** Runs syncs.lua. */
    public void recordFullSyncCount(long fullSyncCount, boolean continuityConfirmed) {
        verifyIdentity(sendScript(Script.SYNCS, List.of(stateKey), List.of(fullSyncCount, continuityConfirmed ? 1 : 0))
                .get());
    }

    private static List<KeyRequest> collectBatch(List<NodeRequest> requests, int startIndex) {
        List<KeyRequest> batch = new ArrayList<>(requests.size() - startIndex);
        int keyCount = 0;
        for (int i = startIndex; i < requests.size() && requests.get(i) instanceof KeyRequest request; i++) {
            keyCount += request.keys().size();
            if (keyCount > BatchScriptCall.MAX_KEYS && !batch.isEmpty()) {
                break;
            }
            batch.add(request);
        }
        return batch;
    }

    private SentCall sendBatch(List<KeyRequest> requests) {
        List<byte[]> keys = new ArrayList<>(1 + requests.size());
        keys.add(stateKey);
        List<byte[]> arguments = createArguments(6 + 3 * requests.size());
        BatchScriptCall call = new BatchScriptCall(prefix, requests, fastPath, keys, arguments);
        return new SentCall(
                requests.size(),
                runner.send(Script.BATCH, keys, arguments),
                reply -> call.decodeReply((List<?>) reply));
    }

    private SentCall sendHeartbeat(NodeRequest.Heartbeat heartbeat) {
        if (session.equals(Session.NONE)) {
            session = heartbeat.lastSession();
        }
        List<byte[]> keys = session.equals(Session.NONE)
                ? List.of(stateKey, encode(prefix + PERMISSION_CHECK_KEY))
                : List.of(stateKey);
        String dataSet = identity.serverIdentity() + "/" + identity.database();
        return new SentCall(
                1, sendScript(Script.HEARTBEAT, keys, HeartbeatCodec.encodeArguments(heartbeat, dataSet)), reply -> {
                    NodeResponse response = HeartbeatCodec.decodeReply((List<?>) reply);
                    if (response instanceof NodeResponse.HeartbeatAck ack && !heartbeat.closing()) {
                        session = ack.session();
                    }
                    return List.of(response);
                });
    }

    private SentCall sendAdmit(NodeRequest.Admit admit) {
        return new SentCall(
                1,
                sendScript(Script.ADMIT, List.of(stateKey), List.of(admit.incarnation(), admit.tokenFloor())),
                nodeStatus -> List.of(
                        (Long) nodeStatus == BatchResponseDecoder.VOTER
                                ? new NodeResponse.Completed(true, 0)
                                : NodeResponse.Declined.STALE));
    }

    private SentCall sendScan(NodeRequest.Scan scan) {
        String filter = scan.filter().name().toLowerCase(Locale.ROOT);
        return new SentCall(
                1,
                sendScript(Script.SCAN, List.of(stateKey), List.of(scan.cursor(), filter, scan.intervalMillis())),
                reply -> List.of(decodePage((List<?>) reply)));
    }

    private NodeResponse decodePage(List<?> reply) {
        List<NodeResponse.ScannedRecord> records = new ArrayList<>();
        List<String> purgeableKeys = new ArrayList<>();
        for (int i = 1; i < reply.size(); i += 3) {
            String key = getText(reply, i).substring(prefix.length());
            String line = getText(reply, i + 1);
            if (line.isEmpty()) {
                purgeableKeys.add(key);
            } else {
                records.add(new NodeResponse.ScannedRecord(key, LockRecordCodec.parse(line), getNumber(reply, i + 2)));
            }
        }
        return new NodeResponse.Page(getText(reply, 0), records, purgeableKeys);
    }

    /** Returns a list that starts with the arguments of state.lua. */
    private List<byte[]> createArguments(int extraCapacity) {
        List<byte[]> arguments = new ArrayList<>(3 + extraCapacity);
        arguments.add(encode(identity.runId()));
        arguments.add(encode(session.incarnation()));
        arguments.add(encode(session.registrationId()));
        return arguments;
    }

    private Supplier<ScriptRunner.Result> sendScript(Script script, List<byte[]> keys, List<?> values) {
        List<byte[]> arguments = createArguments(values.size());
        values.forEach(value -> arguments.add(encode(value.toString())));
        return runner.send(script, keys, arguments);
    }

    private Object verifyIdentity(ScriptRunner.Result result) {
        // A proxy can switch to a promoted replica, whose state looks current although it may lack the last grants.
        if (!result.serverIdentity().equals(identity.serverIdentity())) {
            throw new IllegalStateException("the server behind the connection, or its replication role, has changed");
        }
        return result.value();
    }
}
