package dev.redlock.spring.autoconfigure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.StringUtils;

/** The {@code redlock.*} settings. It has no {@code toString}, because addresses can contain passwords. */
@ConfigurationProperties("redlock")
public class RedlockProperties {
    /** Any whitespace, invisible character or quote, except a space or an apostrophe between two letters or digits. */
    private static final Pattern STRAY_CHARACTER =
            Pattern.compile("(?!(?<=[\\p{L}\\d])[ '][\\p{L}\\d])[\\p{Z}\\p{Cc}\\p{Cf}\\p{Pi}\\p{Pf}\"'`]");

    private static final Pattern MISDECODED_UTF_8 = Pattern.compile("[\\xc2-\\xf4][\\x80-\\xbf]");

    /** Where locks are kept: redis, memory, zookeeper, etcd or jdbc. */
    private String store = "redis";

    /** Addresses of independent Redis servers, as host:port or redis[s]://user:password@host:port/database. */
    private List<String> nodes = new ArrayList<>();

    /** ACL user for the nodes whose address has no credentials. */
    private @Nullable String username;

    /** Password for the nodes whose address has no credentials. */
    private @Nullable String password;

    /** Name by which Sentinel knows the primary to lock on. The nodes are then the Sentinels. */
    private @Nullable String sentinelMaster;

    /** Whether the nodes are members of a Redis Cluster. Locks then live in one hash slot. */
    private boolean cluster;

    /** With Sentinel or Cluster, how many replicas must acknowledge a grant. By default, enough for a majority. */
    private @Nullable Integer replicaAcks;

    /** How long a lock outlives a holder that has stopped renewing it. */
    private Duration lease = Duration.ofSeconds(10);

    /** How long an annotated method waits for its lock, unless the annotation says otherwise. */
    private Duration waitTime = Duration.ofSeconds(3);

    /** Prefix of every key in the store. */
    private String keyPrefix = "lock:";

    /** Whether Redis nodes without lock state vote at once. Unsafe, except on disposable servers in tests. */
    private boolean skipRecoveryWait;

    private final Ssl ssl = new Ssl();

    public String getStore() {
        return store;
    }

    public void setStore(String store) {
        this.store = store;
    }

    public List<String> getNodes() {
        return nodes;
    }

    public void setNodes(List<String> nodes) {
        this.nodes = nodes;
    }

    public @Nullable String getUsername() {
        return username;
    }

    public void setUsername(@Nullable String username) {
        this.username = username;
    }

    public @Nullable String getPassword() {
        return password;
    }

    public void setPassword(@Nullable String password) {
        this.password = password;
    }

    public @Nullable String getSentinelMaster() {
        return sentinelMaster;
    }

    public void setSentinelMaster(@Nullable String sentinelMaster) {
        this.sentinelMaster = sentinelMaster;
    }

    public boolean isCluster() {
        return cluster;
    }

    public void setCluster(boolean cluster) {
        this.cluster = cluster;
    }

    public @Nullable Integer getReplicaAcks() {
        return replicaAcks;
    }

    public void setReplicaAcks(@Nullable Integer replicaAcks) {
        this.replicaAcks = replicaAcks;
    }

    public Duration getLease() {
        return lease;
    }

    public void setLease(Duration lease) {
        this.lease = lease;
    }

    public Duration getWaitTime() {
        return waitTime;
    }

    public void setWaitTime(Duration waitTime) {
        if (waitTime.isNegative()) {
            throw new IllegalArgumentException("redlock.wait-time is negative. Use 0s to try once, or a time like 3s.");
        }
        this.waitTime = waitTime;
    }

    public String getKeyPrefix() {
        return keyPrefix;
    }

    public void setKeyPrefix(String keyPrefix) {
        if (MISDECODED_UTF_8.matcher(keyPrefix).find()) {
            throw new InvalidSettingsException(
                    "redlock.key-prefix <" + keyPrefix + "> is UTF-8 that was read as ISO-8859-1.",
                    "In a .properties file, write characters outside ASCII as Unicode escapes, or use YAML.");
        }
        if (STRAY_CHARACTER.matcher(keyPrefix).find()) {
            throw new InvalidSettingsException(
                    "redlock.key-prefix <" + keyPrefix + "> contains stray whitespace or quotes, so this instance would"
                            + " not exclude instances that have the prefix without them.",
                    "Remove them. In .properties and environment files, quotes, trailing spaces and comments are part"
                            + " of the value.");
        }
        this.keyPrefix = keyPrefix;
    }

    public boolean isSkipRecoveryWait() {
        return skipRecoveryWait;
    }

    public void setSkipRecoveryWait(boolean skipRecoveryWait) {
        this.skipRecoveryWait = skipRecoveryWait;
    }

    public Ssl getSsl() {
        return ssl;
    }

    /** TLS settings. */
    public static class Ssl {

        /** Whether every node uses TLS, also without rediss://. The default is true if a bundle is named. */
        private @Nullable Boolean enabled;

        /** Name of the SSL bundle with the trusted certificates and, for mutual TLS, this client's key. */
        private @Nullable String bundle;

        public boolean isEnabled() {
            return enabled != null ? enabled : StringUtils.hasText(bundle);
        }

        public void setEnabled(boolean enabled) {
            this.enabled = enabled;
        }

        public @Nullable String getBundle() {
            return bundle;
        }

        public void setBundle(@Nullable String bundle) {
            this.bundle = bundle;
        }
    }
}
