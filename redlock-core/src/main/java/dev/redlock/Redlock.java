package dev.redlock;

import dev.redlock.internal.memory.InMemoryLockTable;
import dev.redlock.internal.memory.MemoryStore;
import dev.redlock.internal.quorum.QuorumStore;
import dev.redlock.internal.quorum.transport.NodeTransport;
import dev.redlock.internal.redis.connection.ConnectionSettings;
import dev.redlock.internal.redis.connection.StandaloneTransport;
import dev.redlock.internal.redis.failover.FailoverTransport;
import dev.redlock.spi.LockClients;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Builds lock clients. */
public final class Redlock {
    private static final Duration DEFAULT_LEASE = Duration.ofSeconds(10);

    private Redlock() {}

    /** Starts a client that locks on a majority of Redis servers. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Returns a client whose locks live in that client alone, for tests and local runs. It offers every kind of lock, and
     * excludes no other client or process.
     */
    public static LockClient inMemory() {
        return LockClients.create(_ -> new MemoryStore(new InMemoryLockTable(), DEFAULT_LEASE));
    }

    /** The settings of a client on Redis. A wrong one throws {@link IllegalArgumentException}. */
    public static final class Builder {
        private static final int MAX_PREFIX_BYTES = 256;

        private List<String> nodes = List.of();
        private Duration lease = DEFAULT_LEASE;
        private String keyPrefix = "lock:";
        private @Nullable String username;
        private @Nullable String password;
        private @Nullable SSLContext sslContext;
        private @Nullable String sentinelMaster;
        private boolean cluster;
        private @Nullable Integer replicaAcks;

        private boolean skipRecoveryWait;

        private Builder() {}

        /** See {@link #nodes(List)}. */
        public Builder nodes(String... addresses) {
            return nodes(Arrays.asList(addresses));
        }

        /**
         * Independent Redis servers, each {@code host:port} or {@code redis[s]://[user:password@]host[:port][/db]}. One
         * entry may hold several, with commas between them. A rolling deploy may change the list.
         */
        public Builder nodes(List<String> addresses) {
            nodes = addresses.stream().filter(Objects::nonNull).toList();
            return this;
        }

        /** How long a dead holder keeps others out, and a restarted node waits. The default is 10 seconds. */
        public Builder lease(Duration lease) {
            this.lease = LockClients.checkLease(lease);
            return this;
        }

        /** What each Redis key starts with. The default is {@code lock:}. */
        public Builder keyPrefix(String keyPrefix) {
            int byteCount = keyPrefix.getBytes(StandardCharsets.UTF_8).length;
            if (byteCount > MAX_PREFIX_BYTES) {
                throw new IllegalArgumentException("The key prefix may have at most 256 bytes, but has " + byteCount);
            }
            this.keyPrefix = keyPrefix;
            return this;
        }

        /** The ACL user for nodes whose address names none. */
        public Builder username(@Nullable String username) {
            this.username = username == null || username.isEmpty() ? null : username;
            return this;
        }

        /** The password for nodes whose address has none. */
        public Builder password(@Nullable String password) {
            this.password = password == null || password.isEmpty() ? null : password;
            return this;
        }

        /** Uses TLS for every node, with this trust and client certificate. Host names are always verified. */
        public Builder sslContext(@Nullable SSLContext sslContext) {
            this.sslContext = sslContext;
            return this;
        }

        /**
         * Locks on the primary that Sentinel knows by this name. The nodes are then the Sentinels, and only credentials
         * in their addresses are sent to them.
         */
        public Builder sentinelMaster(@Nullable String name) {
            sentinelMaster = name == null || name.isBlank() ? null : name.strip();
            return this;
        }

        /**
         * Locks in one hash slot of a Redis Cluster. The nodes are then any of its members. Unless the key prefix has a
         * hash tag, <code>{redlock}</code> is put before it.
         */
        public Builder cluster(boolean cluster) {
            this.cluster = cluster;
            return this;
        }

        /**
         * With Sentinel or Cluster, how many replicas must acknowledge each grant. The default, null, is enough for a
         * majority of the primary and its replicas, and at least one. With fewer, a partition can give a lock two
         * holders.
         */
        public Builder replicaAcks(@Nullable Integer count) {
            if (count != null && count < 0) {
                throw new IllegalArgumentException("replicaAcks must be at least 0 or null, but is " + count);
            }
            replicaAcks = count;
            return this;
        }

        /**
         * Lets an empty or restarted server vote at once, without waiting one lease. Use it only for disposable servers,
         * as in tests: with it, a restart can give a lock two holders.
         */
        public Builder skipRecoveryWait(boolean skipRecoveryWait) {
            this.skipRecoveryWait = skipRecoveryWait;
            return this;
        }

        /**
         * Connects. Nodes that are down join later. This waits about one lease if a majority needs nodes that are new
         * or have restarted, or if a crashed process has left locks behind.
         */
        public LockClient build() {
            return LockClients.awaitReadyOrClose(buildWithoutWaiting());
        }

        /** Like {@link #build()}, but returns at once and connects in the background. See {@link LockClient#awaitReady}. */
        public LockClient buildWithoutWaiting() {
            List<NodeTransport> transports = createTransports();
            return LockClients.create(context -> new QuorumStore(context, transports, lease, skipRecoveryWait));
        }

        private List<NodeTransport> createTransports() {
            ConnectionSettings settings = new ConnectionSettings(username, password, sslContext);
            if (cluster && sentinelMaster != null) {
                throw new IllegalArgumentException("Both a Sentinel master and cluster are set. Choose one.");
            }
            if (sentinelMaster != null) {
                return List.of(
                        FailoverTransport.createForSentinel(sentinelMaster, nodes, keyPrefix, settings, replicaAcks));
            }
            if (cluster) {
                return List.of(FailoverTransport.createForCluster(nodes, keyPrefix, settings, replicaAcks));
            }
            if (replicaAcks != null) {
                throw new IllegalArgumentException(
                        "Replica acks apply only to Sentinel and Cluster. Remove the setting, or choose one of them.");
            }
            return StandaloneTransport.createAll(nodes, keyPrefix, settings);
        }
    }
}
