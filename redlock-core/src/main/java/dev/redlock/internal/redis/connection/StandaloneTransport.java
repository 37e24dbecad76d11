package dev.redlock.internal.redis.connection;

import dev.redlock.internal.quorum.transport.NodeTransport;
import dev.redlock.internal.quorum.transport.RequestQueue;
import java.util.List;
import java.util.concurrent.ExecutorService;

/** A node that is one independent server. */
public final class StandaloneTransport implements NodeTransport {
    private final JedisConnectionFactory server;
    private final String prefix;
    private final ExecutorService executor;

    private StandaloneTransport(JedisConnectionFactory server, String prefix) {
        this.server = server;
        this.prefix = prefix;
        this.executor = JedisSession.createExecutor(getAddress());
    }

    /** Returns a transport for each of the addresses. */
    public static List<NodeTransport> createAll(List<String> addresses, String prefix, ConnectionSettings settings) {
        return RedisAddressParser.parse(addresses).stream()
                .<NodeTransport>map(
                        address -> new StandaloneTransport(new JedisConnectionFactory(address, settings), prefix))
                .toList();
    }

    @Override
    public String getAddress() {
        return server.getAddress().toString();
    }

    @Override
    public Connection connect(RequestQueue queue, Listener listener) {
        JedisSession session = new JedisSession(prefix, queue, listener, executor);
        executor.execute(() -> session.run(server, PrimaryTerm.STANDALONE));
        return session;
    }

    @Override
    public void close() {
        executor.shutdown();
    }
}
