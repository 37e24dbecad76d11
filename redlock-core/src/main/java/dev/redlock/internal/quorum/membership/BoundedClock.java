package dev.redlock.internal.quorum.membership;

import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.spi.StoreContext;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The client's wall clock, kept near the median of all clocks, so that a single wrong one cannot move it far. */
public final class BoundedClock implements HeartbeatScheduler.Listener, Membership.Listener {
    private final StoreContext context;
    private final Membership membership;
    private final long toleranceMicros;
    private final long originNanos;
    private final @Nullable Sample[] samples;
    private final long[] offsetsMillis;

    // Bounds on the wall clock's value at originNanos, which is constant while no clock steps.
    private long minEpochMicros = Long.MIN_VALUE;
    private long maxEpochMicros = Long.MAX_VALUE;

    /** Bounds on a node's clock at {@code originNanos}. They are one round trip apart. */
    private record Sample(long minMicros, long maxMicros) {}

    BoundedClock(StoreContext context, Membership membership, QuorumConfig config) {
        this.context = context;
        this.membership = membership;
        // Two clients' clocks then differ by half a lease at most, and a node recovers for a whole one.
        this.toleranceMicros = TimeUnit.NANOSECONDS.toMicros(config.leaseNanos()) / 4;
        this.originNanos = context.loop().nanoTime();
        this.samples = new Sample[membership.getNodes().size()];
        this.offsetsMillis = new long[samples.length];
    }

    public long readMicros() {
        long elapsedMicros = getElapsedMicros(context.loop().nanoTime());
        return elapsedMicros + Math.clamp(context.getWallMicros() - elapsedMicros, minEpochMicros, maxEpochMicros);
    }

    /** Returns false until a node has reported its clock. */
    boolean isBounded() {
        return maxEpochMicros != Long.MAX_VALUE;
    }

    /** Returns a lower bound of the node's clock, or 0 if it has never responded. */
    public long estimateNodeMillis(Node node) {
        Sample sample = samples[node.getIndex()];
        return sample == null
                ? 0
                : (sample.minMicros() + getElapsedMicros(context.loop().nanoTime())) / 1000;
    }

    /** Returns the node's wall clock minus this client's, at the last heartbeat. */
    public long getOffsetMillis(Node node) {
        return offsetsMillis[node.getIndex()];
    }

    @Override
    public void onHeartbeatAck(Node node, NodeResponse.HeartbeatAck ack, long sentNanos) {
        long nowNanos = context.loop().nanoTime();
        long nodeMicros = ack.nodeMillis() * 1000;
        Sample sample =
                new Sample(nodeMicros - getElapsedMicros(nowNanos), nodeMicros + 1000 - getElapsedMicros(sentNanos));
        Sample previous = samples[node.getIndex()];
        if (sample.maxMicros() - sample.minMicros() > toleranceMicros) {
            // A delayed heartbeat is too imprecise to bound a wrong clock, so it only corrects the previous sample.
            // Without one, the earliest possible time is safe, because it cannot move tokens ahead.
            sample = previous == null
                    ? new Sample(sample.minMicros(), sample.minMicros())
                    : new Sample(
                            Math.clamp(previous.minMicros(), sample.minMicros(), sample.maxMicros()),
                            Math.clamp(previous.maxMicros(), sample.minMicros(), sample.maxMicros()));
        }
        samples[node.getIndex()] = sample;
        long ownEpochMicros = context.getWallMicros() - getElapsedMicros(nowNanos);
        offsetsMillis[node.getIndex()] = ((sample.minMicros() + sample.maxMicros()) / 2 - ownEpochMicros) / 1000;
        updateBounds();
    }

    @Override
    public void onStateChanged() {
        updateBounds();
    }

    /** The lower median of the nodes' clocks and the client's lies between the two middle clocks of the nodes. */
    private void updateBounds() {
        List<Sample> current = membership.getNodes().stream()
                .filter(Node::isUp)
                .map(node -> Objects.requireNonNull(samples[node.getIndex()]))
                .toList();
        if (current.isEmpty()) {
            return;
        }
        int middle = current.size() / 2;
        maxEpochMicros = current.stream().mapToLong(Sample::maxMicros).sorted().toArray()[middle] + toleranceMicros;
        minEpochMicros = middle == 0
                ? Long.MIN_VALUE
                : current.stream().mapToLong(Sample::minMicros).sorted().toArray()[middle - 1] - toleranceMicros;
    }

    private long getElapsedMicros(long nanoTime) {
        return (nanoTime - originNanos) / 1000;
    }
}
