package dev.redlock.internal.redis.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.redis.script.Script;
import dev.redlock.internal.redis.script.ScriptErrorException;
import dev.redlock.internal.redis.script.ScriptRunner;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/** Sends each script with an INFO behind it. Some managed servers refuse INFO inside a script. */
final class JedisScriptRunner implements ScriptRunner {
    private static final long FULL_INFO_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(1500);

    private final Connection connection;
    private final JedisConnectionFactory server;
    private final byte[] identitySection;
    private final Runnable onReply;
    private final Consumer<ServerInfo> onFullInfo;
    private final Queue<Call> unreadCalls = new ArrayDeque<>();
    private long fullInfoReadNanos = System.nanoTime();

    /** Every other second, a heartbeat is followed by all sections of INFO, which {@code onFullInfo} receives. */
    JedisScriptRunner(
            Connection connection,
            JedisConnectionFactory server,
            String identitySection,
            Runnable onReply,
            Consumer<ServerInfo> onFullInfo) {
        this.onReply = onReply;
        this.onFullInfo = onFullInfo;
        this.connection = connection;
        this.server = server;
        this.identitySection = identitySection.getBytes(UTF_8);
    }

    @Override
    public Result run(Script script, List<byte[]> keys, List<byte[]> arguments) {
        return send(script, keys, arguments).get();
    }

    @Override
    public Supplier<Result> send(Script script, List<byte[]> keys, List<byte[]> arguments) {
        byte[][] words = new byte[2 + keys.size() + arguments.size()][];
        int index = 0;
        words[index++] = script.getSha1().getBytes(UTF_8);
        words[index++] = Integer.toString(keys.size()).getBytes(UTF_8);
        for (byte[] key : keys) {
            words[index++] = key;
        }
        for (byte[] argument : arguments) {
            words[index++] = argument;
        }
        boolean fullInfo =
                script == Script.HEARTBEAT && System.nanoTime() - fullInfoReadNanos > FULL_INFO_INTERVAL_NANOS;
        if (fullInfo) {
            fullInfoReadNanos = System.nanoTime();
        }
        Call call = new Call(script, words, fullInfo);
        call.write(Command.EVALSHA);
        return call;
    }

    /** Sends what has been written. Reading a reply does so too. */
    void flush() {
        connection.getMany(0);
    }

    private final class Call implements Supplier<Result> {
        private final Script script;
        private final byte[][] words;
        private final boolean fullInfo;
        private List<Object> replies = List.of();

        Call(Script script, byte[][] words, boolean fullInfo) {
            this.fullInfo = fullInfo;
            this.script = script;
            this.words = words;
        }

        void write(Command command) {
            connection.sendCommand(command, words);
            connection.sendCommand(Command.INFO, fullInfo ? new byte[0][] : new byte[][] {identitySection});
            replies = List.of();
            unreadCalls.add(this);
        }

        private void awaitReplies() {
            while (replies.isEmpty()) {
                unreadCalls.remove().replies = connection.getMany(2);
                onReply.run();
            }
        }

        private boolean isScriptMissing() {
            return replies.getFirst() instanceof JedisNoScriptException;
        }

        /**
         * Resends this call and the later ones that did not run, in one round trip. Others may have run before them, which
         * the sequence numbers of records make safe.
         */
        private void resendWithSource() {
            List<Call> calls = new ArrayList<>(List.of(this));
            calls.addAll(unreadCalls);
            calls.forEach(Call::awaitReplies);
            Set<Script> loaded = EnumSet.noneOf(Script.class);
            for (Call call : calls) {
                if (call.isScriptMissing()) {
                    boolean load = loaded.add(call.script);
                    call.words[0] = (load ? call.script.getSource() : call.script.getSha1()).getBytes(UTF_8);
                    call.write(load ? Command.EVAL : Command.EVALSHA);
                }
            }
        }

        @Override
        public Result get() {
            awaitReplies();
            while (isScriptMissing()) {
                resendWithSource();
                awaitReplies();
            }
            if (replies.getLast() instanceof JedisDataException e) {
                throw e;
            }
            if (replies.getFirst() instanceof JedisDataException e) {
                throw new ScriptErrorException(server.translateFailure(e));
            }
            ServerInfo info = new ServerInfo(new String((byte[]) replies.getLast(), UTF_8));
            if (fullInfo) {
                onFullInfo.accept(info);
            }
            return new Result(replies.getFirst(), info.getIdentity());
        }
    }
}
