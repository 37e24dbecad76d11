package dev.redlock.store.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.spi.StoreContext;
import dev.redlock.store.common.AddressParser;
import dev.redlock.store.common.BlockingBackend;
import dev.redlock.store.common.LeaseTiming;
import dev.redlock.store.common.SessionBackend;
import dev.redlock.store.common.StoreBuilder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.framework.imps.CuratorFrameworkState;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/** Builds a lock client on ZooKeeper 3.6 or later. The lease is the session timeout that it requests. */
public final class ZooKeeperLocks extends StoreBuilder<ZooKeeperLocks> {
    private static final int DEFAULT_PORT = 2181;

    /** Names that come from environment variables are in lower case, and ZooKeeper would silently ignore them. */
    private static final List<String> MIXED_CASE_WORDS =
            List.of("keyStore", "trustStore", "passwordPath", "hostnameVerification", "enabledProtocols");

    private final Map<String, String> properties = new HashMap<>();
    private String servers = "";
    private String namespace = "";
    private @Nullable String credentials;
    private @Nullable CuratorFramework client;

    private ZooKeeperLocks() {
        super("zookeeper");
    }

    public static ZooKeeperLocks builder() {
        return new ZooKeeperLocks();
    }

    /** The servers, and optionally a path to keep everything under: {@code a:2181,b:2181,c:2181/shop}. */
    public ZooKeeperLocks connectString(String connectString) {
        String[] parts = connectString.strip().split("/", 2);
        servers = AddressParser.splitAddresses(List.of(parts[0])).stream()
                .map(address -> AddressParser.normalizeAddress("ZooKeeper", address, DEFAULT_PORT))
                .collect(Collectors.joining(","));
        // As a namespace and not as a chroot, the path is created when it is missing.
        namespace = parts.length == 2 ? parts[1].replaceFirst("/$", "") : "";
        return this;
    }

    /** Logs in by the digest scheme. The nodes that this client creates are then open to that login alone. */
    public ZooKeeperLocks credentials(String username, String password) {
        credentials = username + ":" + password;
        return this;
    }

    /** Sets one of ZooKeeper's own client settings, such as {@code zookeeper.client.secure} for TLS. */
    public ZooKeeperLocks property(String name, String value) {
        if (!name.startsWith("zookeeper.")) {
            throw new IllegalArgumentException(
                    "The names of ZooKeeper's client settings start with 'zookeeper.', but one is '" + name + "'.");
        }
        String canonicalName = name;
        for (String word : MIXED_CASE_WORDS) {
            canonicalName = canonicalName.replace(word.toLowerCase(Locale.ROOT), word);
        }
        properties.put(canonicalName, value.strip());
        return this;
    }

    /**
     * Uses a started client, with its namespace, ACLs and session timeout, and leaves it open. Building then takes about
     * a quarter of that timeout, until the session is known to be alive.
     */
    public ZooKeeperLocks client(CuratorFramework client) {
        this.client = client;
        return this;
    }

    @Override
    protected BlockingBackend connect(StoreContext context, Duration lease) {
        if (client == null) {
            return new SessionBackend(context, new ZooKeeperSessionQueue(createCurator(lease), true, lease), lease);
        }
        if (!servers.isEmpty() || credentials != null || !properties.isEmpty()) {
            throw new IllegalArgumentException("Give either a CuratorFramework or the settings for one, not both.");
        }
        if (client.getState() != CuratorFrameworkState.STARTED) {
            throw new IllegalArgumentException("The CuratorFramework is not running. Call its start() first.");
        }
        return new SessionBackend(context, new ZooKeeperSessionQueue(client, false, lease), lease);
    }

    private CuratorFramework createCurator(Duration lease) {
        if (servers.isEmpty()) {
            throw new IllegalArgumentException(
                    "No ZooKeeper servers are configured. Set the connect string"
                            + " (redlock.zookeeper.connect-string) to one like a:2181,b:2181,c:2181, or give a CuratorFramework.");
        }
        ZKClientConfig config = new ZKClientConfig();
        if (Boolean.parseBoolean(properties.get(ZKClientConfig.SECURE_CLIENT))) {
            // The default socket would ignore the request for TLS.
            config.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
        }
        properties.forEach(config::setProperty);
        CuratorFrameworkFactory.Builder builder = CuratorFrameworkFactory.builder()
                .connectString(servers)
                .namespace(namespace.isEmpty() ? null : namespace)
                .zkClientConfig(config)
                .sessionTimeoutMs((int) lease.toMillis())
                .connectionTimeoutMs((int) LeaseTiming.computeCallTimeout(lease).toMillis())
                .retryPolicy(new RetryNTimes(0, 0))
                // The servers' own list of addresses is wrong behind a proxy, and lacks their TLS ports.
                .ensembleTracker(false);
        if (credentials != null) {
            builder.authorization("digest", credentials.getBytes(UTF_8)).aclProvider(new CreatorOnlyAclProvider());
        }
        return builder.build();
    }

    @Override
    protected ZooKeeperLocks self() {
        return this;
    }

    private static final class CreatorOnlyAclProvider implements ACLProvider {
        @Override
        public List<ACL> getDefaultAcl() {
            return ZooDefs.Ids.CREATOR_ALL_ACL;
        }

        @Override
        public List<ACL> getAclForPath(String path) {
            return getDefaultAcl();
        }
    }
}
