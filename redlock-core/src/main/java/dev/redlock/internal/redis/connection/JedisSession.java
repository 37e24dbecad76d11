package dev.redlock.internal.redis.connection;

import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.NodeResponse.Failure;
import dev.redlock.internal.quorum.transport.NodeTransport;
import dev.redlock.internal.quorum.transport.RequestQueue;
import dev.redlock.internal.redis.script.DataSetIdentity;
import dev.redlock.internal.redis.script.ScriptProtocol;
import dev.redlock.spi.support.DaemonThreadFactory;
import java.net.InetAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;

/** One connection and its thread. */
public final class JedisSession implements NodeTransport.Connection {
    private final String prefix;
    private final NodeTransport.Listener listener;
    private final Executor executor;
    private final RequestQueue queue;
    private final BatchSender sender;
    private final CancellableSocket socket = new CancellableSocket();
    private volatile @Nullable JedisConnectionFactory server;
    private @Nullable NotificationSubscriber subscriber;

    public JedisSession(String prefix, RequestQueue queue, NodeTransport.Listener listener, Executor executor) {
        this.prefix = prefix;
        this.queue = queue;
        this.listener = listener;
        this.executor = executor;
        this.sender = new BatchSender(queue, listener);
    }

    /** Returns an executor for the sessions of one node. Its threads end soon after their connections. */
    public static ExecutorService createExecutor(String nodeName) {
        return new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                1,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                new DaemonThreadFactory("node-" + nodeName));
    }

    /** Connects, and sends batches on the calling thread until the connection ends. */
    public void run(JedisConnectionFactory target, PrimaryTerm term) {
        server = target;
        try {
            serve(target, target.openConnection(socket), term);
        } catch (RuntimeException | Error e) {
            listener.onFailure(target.translateFailure(e));
        } finally {
            socket.cancel();
        }
    }

    private void serve(JedisConnectionFactory target, Connection connection, PrimaryTerm term) {
        ServerInfo info = ServerInfo.read(connection);
        String runId = term.getStateRunId(info);
        InetAddress remoteAddress = socket.getRemoteAddress();
        if (remoteAddress == null) {
            return; // The session was closed.
        }
        HostNameMonitor hostName = new HostNameMonitor(
                target.getAddress().host(),
                remoteAddress,
                executor,
                () -> listener.onFailure(new Failure("its host name resolves to another address now")));
        JedisScriptRunner runner =
                new JedisScriptRunner(connection, target, info.getIdentitySection(), queue::markProgress, latest -> {
                    listener.onEvictionPolicy(latest.getEvictionPolicy());
                    hostName.checkHostName();
                });
        ScriptProtocol protocol = new ScriptProtocol(
                prefix,
                new DataSetIdentity(
                        runId, info.getIdentity(), target.getAddress().database()),
                runner);
        UnaryOperator<List<NodeResponse>> confirmation = term.begin(connection, info, protocol);
        listener.onEvictionPolicy(info.getEvictionPolicy());
        // From here on, the channel decides when the server has been silent for too long.
        connection.setTimeoutInfinite();
        listener.onConnected(runId);
        sender.run(protocol::send, runner::flush, confirmation);
    }

    @Override
    public void flush() {
        sender.wakeUp();
    }

    @Override
    public void subscribe(String clientId) {
        subscriber = new NotificationSubscriber(
                Objects.requireNonNull(server), ScriptProtocol.getNotificationChannel(prefix, clientId), listener);
        executor.execute(subscriber::run);
    }

    @Override
    public void close() {
        NotificationSubscriber subscription = subscriber;
        // Closing a TLS socket writes to it, which the event loop must not wait for.
        executor.execute(() -> {
            socket.cancel();
            sender.stop();
            if (subscription != null) {
                subscription.close();
            }
        });
    }
}
