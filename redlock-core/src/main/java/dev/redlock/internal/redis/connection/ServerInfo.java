package dev.redlock.internal.redis.connection;

import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;

/** The reply to INFO, which works where CONFIG is disabled. */
public final class ServerInfo {
    private static final String RUN_ID = "run_id";
    private static final String REPLICATION_ID = "master_replid";

    private final String text;

    public ServerInfo(String text) {
        this.text = text;
    }

    static ServerInfo read(Connection connection) {
        connection.sendCommand(Command.INFO);
        return new ServerInfo(connection.getBulkReply());
    }

    public String getRunId() {
        return getRequired(RUN_ID);
    }

    /** Changes with each restart of a primary, and also with each promotion, which the run id does not. */
    public String getReplicationId() {
        return getRequired(REPLICATION_ID);
    }

    /** Returns the smallest section of INFO from which {@link #getIdentity} can be read again. */
    String getIdentitySection() {
        return find(REPLICATION_ID) != null ? "replication" : "server";
    }

    /** Returns a value that differs for each run and each term as a primary. A replica has none. */
    String getIdentity() {
        String replicationId = find(REPLICATION_ID);
        if (replicationId == null) {
            return getRunId();
        }
        return isPrimary() ? replicationId : "";
    }

    /** Returns how many times a replica has connected that lacked this server's history, or had diverged from it. */
    public long getFullSyncCount() {
        return Long.parseLong(getRequired("sync_full"));
    }

    public int countOnlineReplicas() {
        return countReplicas("state=online");
    }

    /** Counts the replicas in the middle of a full sync. */
    public int countSyncingReplicas() {
        return countReplicas("state=") - countOnlineReplicas();
    }

    private int countReplicas(String marker) {
        int count = 0;
        for (int i = 0; find("slave" + i) != null; i++) {
            count += getRequired("slave" + i).contains(marker) ? 1 : 0;
        }
        return count;
    }

    public boolean isPrimary() {
        return "master".equals(find("role"));
    }

    public void requirePrimary(boolean clusterAllowed) {
        if ("sentinel".equals(find("redis_mode")) || "sentinel".equals(find("server_mode"))) {
            throw new UnusableServerException("it is a Sentinel; set the Sentinel master name to lock on its primary");
        }
        if (!clusterAllowed && "1".equals(find("cluster_enabled"))) {
            throw new UnusableServerException("it is part of a Redis Cluster; turn on the cluster setting");
        }
        if (!isPrimary()) {
            throw new IllegalStateException("it is a replica, and only a primary can grant locks");
        }
    }

    /** Returns null if the server evicts nothing. */
    @Nullable
    String getEvictionPolicy() {
        String policy = find("maxmemory_policy");
        return "noeviction".equals(policy) || "0".equals(find("maxmemory")) ? null : policy;
    }

    private String getRequired(String field) {
        String value = find(field);
        if (value == null) {
            throw new UnusableServerException("INFO shows no " + field + ", so a loss of locks could not be detected");
        }
        return value;
    }

    private @Nullable String find(String field) {
        for (int start = text.indexOf(field); start >= 0; start = text.indexOf(field, start + 1)) {
            int colon = start + field.length();
            if ((start == 0 || text.charAt(start - 1) == '\n') && text.startsWith(":", colon)) {
                int lineEnd = text.indexOf('\n', colon);
                return text.substring(colon + 1, lineEnd < 0 ? text.length() : lineEnd)
                        .strip();
            }
        }
        return null;
    }
}
