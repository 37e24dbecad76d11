package dev.redlock.internal.redis.failover;

import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.redis.connection.NodeAddress;
import dev.redlock.internal.redis.connection.PrimaryTerm;
import dev.redlock.internal.redis.connection.ServerInfo;
import dev.redlock.internal.redis.script.ScriptProtocol;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;

/**
 * The term of a primary that a failover can replace, perhaps without telling it.
 *
 * <p>Grants and heartbeats count only once a majority of the primary and its replicas has them. So a successor's
 * recovery wait begins only when its predecessor can renew no more leases.
 */
final class ReplicatedPrimaryTerm implements PrimaryTerm {
    /** Leaves time for the batch and the round trips within the channel's timeout of two seconds. */
    private static final String WAIT_TIMEOUT_MILLIS = "750";

    /** A replica that has just synced may take a second to acknowledge for the first time. */
    private static final String NEW_REPLICA_WAIT_TIMEOUT_MILLIS = "1200";

    private final NodeAddress primary;
    private final IntUnaryOperator requiredAcks;
    private final Runnable onFailure;

    /**
     * Creates the term of one connection.
     *
     * @param requiredAcks maps the number of online replicas to the number that must acknowledge
     * @param onFailure is told of each error, which may mean that the primary has changed
     */
    ReplicatedPrimaryTerm(NodeAddress primary, IntUnaryOperator requiredAcks, Runnable onFailure) {
        this.primary = primary;
        this.requiredAcks = requiredAcks;
        this.onFailure = onFailure;
    }

    @Override
    public String getStateRunId(ServerInfo info) {
        info.requirePrimary(true);
        // After a failover and a failback, the state may still name this run, and yet lack a successor's grants.
        return info.getRunId() + ":" + info.getReplicationId();
    }

    @Override
    public UnaryOperator<List<NodeResponse>> begin(Connection connection, ServerInfo info, ScriptProtocol protocol) {
        protocol.recordFullSyncCount(info.getFullSyncCount(), false);
        return new Confirmation(connection, info, protocol)::confirm;
    }

    private static boolean requiresAcks(NodeResponse response) {
        return response instanceof NodeResponse.Recorded || response instanceof NodeResponse.HeartbeatAck;
    }

    private final class Confirmation {
        private final Connection connection;
        private final ScriptProtocol protocol;
        private ServerInfo info;

        Confirmation(Connection connection, ServerInfo info, ScriptProtocol protocol) {
            this.connection = connection;
            this.info = info;
            this.protocol = protocol;
        }

        List<NodeResponse> confirm(List<NodeResponse> responses) {
            if (responses.stream().anyMatch(NodeResponse.Failure.class::isInstance)) {
                onFailure.run();
            }
            String error = responses.stream().anyMatch(ReplicatedPrimaryTerm::requiresAcks) ? awaitReplicas() : null;
            if (error == null) {
                return responses;
            }
            onFailure.run();
            NodeResponse failure = new NodeResponse.Failure(error);
            return responses.stream()
                    .map(response -> requiresAcks(response) ? failure : response)
                    .toList();
        }

        /** Returns why the writes so far cannot be relied on, or null if they can. */
        private @Nullable String awaitReplicas() {
            ServerInfo before = info;
            int requiredCount = requiredAcks.applyAsInt(info.countOnlineReplicas());
            long targetCount = requiredCount;
            long requestedCount;
            long ackCount;
            String timeoutMillis = WAIT_TIMEOUT_MILLIS;
            do {
                requestedCount = targetCount;
                ackCount = awaitAcks(requestedCount, timeoutMillis);
                requiredCount = requiredAcks.applyAsInt(info.countOnlineReplicas());
                targetCount = requiredCount + countResyncedReplicas(before);
                timeoutMillis = NEW_REPLICA_WAIT_TIMEOUT_MILLIS;
            } while (ackCount >= requestedCount && ackCount < targetCount && targetCount <= info.countOnlineReplicas());
            if (info.getFullSyncCount() != before.getFullSyncCount()) {
                // Only replicas that never left can show that no other primary has had a majority, with which it may
                // have renewed a lease. A count that was reset shows nothing.
                boolean continuous = ackCount >= targetCount && info.getFullSyncCount() > before.getFullSyncCount();
                protocol.recordFullSyncCount(info.getFullSyncCount(), continuous);
                if (!continuous) {
                    return "a replica has joined " + primary + ", and may have followed another primary meanwhile";
                }
            }
            if (ackCount < requiredCount) {
                return "the primary " + primary + " needs " + requiredCount
                        + " of its replicas to acknowledge a lock, but " + ackCount
                        + " did. Bring replicas back, or see the replica-acks setting";
            }
            return null;
        }

        /** Returns how many replicas have the writes so far, and reads the server's state again. */
        private long awaitAcks(long count, String timeoutMillis) {
            // INFO comes last, so that it covers whatever happened to the server or its replicas until they responded.
            connection.sendCommand(Command.WAIT, Long.toString(count), timeoutMillis);
            connection.sendCommand(Command.INFO, "replication");
            connection.sendCommand(Command.INFO, "stats");
            long ackCount = connection.getIntegerReply();
            String replicationId = info.getReplicationId();
            info = new ServerInfo(connection.getBulkReply() + connection.getBulkReply());
            if (!info.isPrimary() || !info.getReplicationId().equals(replicationId)) {
                throw new IllegalStateException("its replication role has changed");
            }
            return ackCount;
        }

        /** At most this many of the replicas that acknowledge have needed a full sync. One still syncing cannot. */
        private long countResyncedReplicas(ServerInfo before) {
            long stillSyncingCount = Math.max(0, info.countSyncingReplicas() - before.countSyncingReplicas());
            return Math.max(0, info.getFullSyncCount() - before.getFullSyncCount() - stillSyncingCount);
        }
    }
}
