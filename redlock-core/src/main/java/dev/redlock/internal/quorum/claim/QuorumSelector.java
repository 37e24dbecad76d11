package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.Membership;
import dev.redlock.internal.quorum.membership.Node;
import dev.redlock.internal.quorum.membership.QuorumRule;
import dev.redlock.internal.quorum.transport.LatencyTracker;
import dev.redlock.spi.EventLoop;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/**
 * Lets a client that acquires often ask a minimal quorum first, and the other nodes only if that fails, is slow, or the
 * lock is held for long. That spares two of five nodes the short locks. To the protocol it is only a delay on some
 * links, so it cannot affect safety.
 */
final class QuorumSelector {
    private static final long FREQUENT_ACQUIRE_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long MIN_HEDGE_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MAX_HEDGE_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long LATENCY_JITTER_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** For the holder's threads to be scheduled, so that they can send its release. */
    private static final long RELEASE_MARGIN_MILLIS = 20;

    private record ScheduledHedge(HedgedRequest request, long sentNanos) {}

    private final Membership membership;
    private final EventLoop loop;
    private final long maxHedgeDelayNanos;
    private final Queue<ScheduledHedge> hedges = new ArrayDeque<>();
    private EventLoop.Timer timer = EventLoop.Timer.NONE;
    private long lastSelectionNanos;
    private long averageRoundNanos;
    private long maxRoundTripNanos = Long.MAX_VALUE;

    QuorumSelector(Membership membership, EventLoop loop, long leaseNanos) {
        this.membership = membership;
        this.loop = loop;
        this.maxHedgeDelayNanos = Math.min(MAX_HEDGE_DELAY_NANOS, leaseNanos / 10);
        this.lastSelectionNanos = loop.nanoTime() - FREQUENT_ACQUIRE_INTERVAL_NANOS;
    }

    /** Returns the nodes to ask first. Clients select in the listed order, so that contenders ask the same nodes. */
    int selectFirstNodes(long nowNanos, InitialFanOut fanOut) {
        boolean minimal =
                fanOut != InitialFanOut.ADAPTIVE || nowNanos - lastSelectionNanos < FREQUENT_ACQUIRE_INTERVAL_NANOS;
        lastSelectionNanos = nowNanos;
        QuorumRule rule = membership.getQuorumRule();
        int selected = 0;
        for (Node node : membership.getNodes()) {
            LatencyTracker latency = node.getChannel().getLatency();
            if (minimal && node.isVoter() && !latency.isSlow() && latency.getRoundTripNanos() <= maxRoundTripNanos) {
                selected |= node.getMask();
                if (rule.isQuorum(selected)) {
                    return selected;
                }
            }
        }
        return rule.getAllNodes();
    }

    /** Excludes the nodes that are clearly farther away than the nearest majority. */
    void updateLatencyLimit() {
        long majorityNanos = membership.getNodes().stream()
                .filter(Node::isVoter)
                .mapToLong(node -> node.getChannel().getLatency().getRoundTripNanos())
                .sorted()
                .skip(membership.getQuorumRule().getMajority() - 1)
                .findFirst()
                .orElse(0);
        maxRoundTripNanos = majorityNanos + majorityNanos / 4 + LATENCY_JITTER_NANOS;
    }

    void recordRoundDuration(long durationNanos) {
        averageRoundNanos += (durationNanos - averageRoundNanos) / 16;
    }

    long getAverageRoundNanos() {
        return averageRoundNanos;
    }

    /** Returns how long a release can take to reach the nodes: it waits for the batch in flight, and is then sent. */
    long estimateReleaseDelayMillis() {
        long roundNanos = averageRoundNanos;
        for (Node node : membership.getNodes()) {
            if (node.isVoter()) {
                roundNanos = Math.max(roundNanos, node.getChannel().getLatency().getMeasuredRoundTripNanos());
            }
        }
        return RELEASE_MARGIN_MILLIS + TimeUnit.NANOSECONDS.toMillis(2 * roundNanos);
    }

    /** Returns how many keys may be in flight, so that each of the connections always has its next batches ready. */
    int computeInFlightKeyLimit() {
        int keysPerShare = 0;
        for (Node node : membership.getNodes()) {
            keysPerShare = Math.max(keysPerShare, node.getChannel().getLatency().computeKeysPerShare());
        }
        return Math.max(InFlightLimiter.MIN_KEY_LIMIT, 3 * keysPerShare);
    }

    void scheduleHedge(HedgedRequest request, long nowNanos) {
        hedges.add(new ScheduledHedge(request, nowNanos));
        if (hedges.size() == 1) {
            timer = loop.schedule(computeHedgeDelayNanos(), this::sendDueHedges);
        }
    }

    /** It grows with the load, or an overloaded client would add to its own work. */
    private long computeHedgeDelayNanos() {
        return Math.min(maxHedgeDelayNanos, Math.max(MIN_HEDGE_DELAY_NANOS, 4 * averageRoundNanos));
    }

    private void sendDueHedges() {
        long nowNanos = loop.nanoTime();
        long delayNanos = computeHedgeDelayNanos();
        while (!hedges.isEmpty() && nowNanos - hedges.element().sentNanos() >= delayNanos) {
            hedges.element().request().sendToRemainingNodes();
            hedges.remove();
        }
        if (!hedges.isEmpty()) {
            long remainingNanos = hedges.element().sentNanos() + delayNanos - nowNanos;
            timer = loop.schedule(Math.max(remainingNanos, MIN_HEDGE_DELAY_NANOS / 2), this::sendDueHedges);
        }
    }

    void stop() {
        timer.cancel();
        hedges.clear();
    }
}
