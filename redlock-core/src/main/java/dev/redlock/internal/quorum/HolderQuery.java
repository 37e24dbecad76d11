package dev.redlock.internal.quorum;

import dev.redlock.LockInspector.Holder;
import dev.redlock.LockUnavailableException;
import dev.redlock.internal.quorum.membership.Membership;
import dev.redlock.internal.quorum.membership.QuorumRule;
import dev.redlock.internal.quorum.transport.LockRecord;
import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.spi.EventLoop;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Asks the nodes who holds a key. A holder is an owner that a majority backs, or may back among the silent nodes. */
final class HolderQuery {
    /** How long the query waits for the other nodes once a majority has responded. */
    private static final long SLOW_NODE_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final Holder FOREIGN = new Holder("another program", null, 0, false);

    private final EventLoop loop;
    private final int nodeCount;
    private final int majority;
    private final CompletableFuture<List<Holder>> result = new CompletableFuture<>();
    private final Map<String, Holder> holdersByOwner = new LinkedHashMap<>();
    private final Map<String, Integer> nodeCountsByOwner = new HashMap<>();
    private EventLoop.Timer timeout = EventLoop.Timer.NONE;
    private int pendingCount;
    private int responseCount;

    private HolderQuery(QuorumRule rule, EventLoop loop) {
        this.loop = loop;
        this.nodeCount = rule.nodeCount();
        this.majority = rule.getMajority();
        this.pendingCount = nodeCount;
    }

    static CompletableFuture<List<Holder>> run(Membership membership, EventLoop loop, String key) {
        HolderQuery query = new HolderQuery(membership.getQuorumRule(), loop);
        NodeRequest request = new NodeRequest.ReadHolders(key);
        membership.getNodes().forEach(node -> node.getChannel().send(request, query::addResponse));
        return query.result;
    }

    private void addResponse(NodeResponse response) {
        if (response instanceof NodeResponse.Busy found) {
            for (LockRecord record : found.records()) {
                Instant since = Instant.ofEpochMilli(record.sinceMillis());
                addHolder(record.owner(), new Holder(record.processName(), since, record.token(), record.shared()));
            }
            if (found.foreign()) {
                addHolder("", FOREIGN);
            }
            if (++responseCount == majority) {
                timeout = loop.schedule(SLOW_NODE_TIMEOUT_NANOS, this::complete);
            }
        }
        if (--pendingCount == 0) {
            complete();
        }
    }

    private void addHolder(String owner, Holder holder) {
        holdersByOwner.merge(owner, holder, (a, b) -> a.fencingToken() >= b.fencingToken() ? a : b);
        nodeCountsByOwner.merge(owner, 1, Integer::sum);
    }

    private void complete() {
        timeout.cancel();
        if (responseCount < majority) {
            result.completeExceptionally(
                    new LockUnavailableException("only " + responseCount + " of " + nodeCount + " nodes responded"));
            return;
        }
        int requiredCount = majority - (nodeCount - responseCount);
        holdersByOwner.keySet().removeIf(owner -> nodeCountsByOwner.getOrDefault(owner, 0) < requiredCount);
        result.complete(List.copyOf(holdersByOwner.values()));
    }
}
