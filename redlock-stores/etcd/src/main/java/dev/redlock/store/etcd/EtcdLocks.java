package dev.redlock.store.etcd;

import com.google.common.util.concurrent.MoreExecutors;
import dev.redlock.spi.StoreContext;
import dev.redlock.store.common.AddressParser;
import dev.redlock.store.common.BlockingBackend;
import dev.redlock.store.common.SessionBackend;
import dev.redlock.store.common.StoreBuilder;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.ClientBuilder;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.JdkSslContext;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Builds a lock client on etcd 3.4 or later. The lease is rounded up to whole seconds. */
public final class EtcdLocks extends StoreBuilder<EtcdLocks> {
    private static final int DEFAULT_PORT = 2379;

    private final ClientBuilder settings = Client.builder();
    private List<String> endpoints = List.of();
    private @Nullable SSLContext sslContext;
    private @Nullable Client client;

    private EtcdLocks() {
        super("etcd");
    }

    public static EtcdLocks builder() {
        return new EtcdLocks();
    }

    /** The members of one cluster, each as {@code host}, {@code host:port} or {@code http[s]://host:port}. */
    public EtcdLocks endpoints(String... endpoints) {
        return endpoints(List.of(endpoints));
    }

    public EtcdLocks endpoints(List<String> endpoints) {
        this.endpoints = AddressParser.splitAddresses(endpoints).stream()
                .map(endpoint -> endpoint.toLowerCase(Locale.ROOT))
                .toList();
        return this;
    }

    /** Logs in as an etcd user, who needs to read and write the prefix {@code redlock/}. */
    public EtcdLocks credentials(String username, String password) {
        settings.user(EtcdKeys.toBytes(username)).password(EtcdKeys.toBytes(password));
        return this;
    }

    /** Turns TLS on, with these trusted certificates and client key. Without it, https trusts what the JVM does. */
    public EtcdLocks sslContext(SSLContext sslContext) {
        this.sslContext = sslContext;
        return this;
    }

    /** Uses this client, with its namespace, and leaves it open. */
    public EtcdLocks client(Client client) {
        this.client = client;
        return this;
    }

    @Override
    protected BlockingBackend connect(StoreContext context, Duration lease) {
        if (client == null) {
            EtcdConnection connection = EtcdConnection.createOwned(createClientBuilder()::build);
            return new SessionBackend(context, new EtcdSessionQueue(connection, lease), lease);
        }
        if (!endpoints.isEmpty() || settings.user() != null || sslContext != null) {
            throw new IllegalArgumentException("Give either a jetcd Client or the settings for one, not both.");
        }
        return new SessionBackend(context, new EtcdSessionQueue(EtcdConnection.createBorrowed(client), lease), lease);
    }

    private ClientBuilder createClientBuilder() {
        if (endpoints.isEmpty()) {
            throw new IllegalArgumentException("No etcd endpoints are configured. Set them (redlock.etcd.endpoints)"
                    + " to a list like a:2379,b:2379,c:2379, or give a jetcd Client.");
        }
        ClientBuilder builder = settings.copy()
                .target(formatTarget())
                // Calls start on the store's own threads, so jetcd's pool would only add thread switches.
                .executorService(MoreExecutors.newDirectExecutorService())
                .loadBalancerPolicy("round_robin")
                // The default of 4 MiB is the response for about 18,000 entries. The servers have no such limit.
                .maxInboundMessageSize(Integer.MAX_VALUE)
                // An outage is reported with its cause, and a member that hangs is dropped.
                .waitForReady(false)
                .keepaliveTime(Duration.ofSeconds(10))
                .keepaliveTimeout(Duration.ofSeconds(3));
        // jetcd ignores the scheme, and uses TLS exactly when it has a context.
        if (sslContext != null || endpoints.stream().anyMatch(endpoint -> endpoint.startsWith("https://"))) {
            if (endpoints.stream().anyMatch(endpoint -> endpoint.startsWith("http://"))) {
                throw new IllegalArgumentException(
                        "TLS is on, but an etcd endpoint starts with http://. Use https:// for all.");
            }
            builder.sslContext(createHttp2Context(sslContext != null ? sslContext : getDefaultSslContext()));
        }
        return builder;
    }

    /** Formatted here, because jetcd's own conversion fails on IPv6 addresses and on names with an underscore. */
    private String formatTarget() {
        return endpoints.stream()
                .map(endpoint ->
                        AddressParser.normalizeAddress("etcd", endpoint.replaceFirst("^https?://", ""), DEFAULT_PORT))
                .map(address -> address.replace("[", "%5B").replace("]", "%5D"))
                .collect(Collectors.joining(",", "ip:///", ""));
    }

    private static SSLContext getDefaultSslContext() {
        try {
            return SSLContext.getDefault();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalArgumentException("The JVM's TLS settings (javax.net.ssl.*) are not usable.", e);
        }
    }

    private static JdkSslContext createHttp2Context(SSLContext context) {
        ApplicationProtocolConfig http2 = new ApplicationProtocolConfig(
                ApplicationProtocolConfig.Protocol.ALPN,
                ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                ApplicationProtocolNames.HTTP_2);
        return new JdkSslContext(
                context, true, null, IdentityCipherSuiteFilter.INSTANCE, http2, ClientAuth.NONE, null, false);
    }

    @Override
    protected EtcdLocks self() {
        return this;
    }
}
