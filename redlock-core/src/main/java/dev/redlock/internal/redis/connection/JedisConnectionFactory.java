package dev.redlock.internal.redis.connection;

import dev.redlock.internal.quorum.transport.NodeResponse.Failure;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Opens authenticated Jedis connections to one address. */
public final class JedisConnectionFactory {
    private static final int TIMEOUT_MILLIS = 2000;

    private final NodeAddress address;
    private final JedisClientConfig config;
    private final FailureTranslator failures;

    public JedisConnectionFactory(NodeAddress address, ConnectionSettings settings) {
        this(address, settings, "");
    }

    /**
     * Credentials in the address take precedence over those of the settings.
     *
     * @param failurePrefix names the server in failures, for a node whose own name does not
     */
    @SuppressWarnings("deprecation") // The replacements for the TLS setters are missing from the oldest Jedis.
    public JedisConnectionFactory(NodeAddress address, ConnectionSettings settings, String failurePrefix) {
        this.address = address;
        String username = address.username() != null ? address.username() : settings.username();
        String password = address.password() != null ? address.password() : settings.password();
        this.failures = new FailureTranslator(password, failurePrefix);
        DefaultJedisClientConfig.Builder builder = DefaultJedisClientConfig.builder()
                .protocol(RedisProtocol.RESP2)
                .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
                .timeoutMillis(TIMEOUT_MILLIS)
                .database(address.database())
                .user(username)
                // Without any password, Jedis would ignore the user name and run as the default user.
                .password(username != null && password == null ? "" : password);
        SSLContext sslContext = settings.sslContext();
        if (address.tls() || sslContext != null) {
            // Jedis before version 8 verifies the certificate but not its host name.
            SSLParameters parameters = new SSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            builder.ssl(true)
                    .sslParameters(parameters)
                    .sslSocketFactory(sslContext == null ? null : sslContext.getSocketFactory());
        }
        this.config = builder.build();
    }

    public NodeAddress getAddress() {
        return address;
    }

    /** The socket is passed out because only closing it can end a write to a stalled server. */
    public Connection openConnection(CancellableSocket socketHolder) {
        DefaultJedisSocketFactory sockets =
                new DefaultJedisSocketFactory(new HostAndPort(address.host(), address.port()), config);
        AtomicBoolean used = new AtomicBoolean();
        return new Connection(
                () -> {
                    // Jedis would reconnect silently, perhaps to a restarted server, and skip the handshake.
                    if (used.getAndSet(true)) {
                        throw new JedisConnectionException("the connection was closed");
                    }
                    Socket socket = sockets.createSocket();
                    socketHolder.setSocket(socket);
                    return socket;
                },
                config);
    }

    public Failure translateFailure(Throwable exception) {
        return failures.translate(exception);
    }
}
