package dev.redlock.internal.quorum.membership;

import dev.redlock.LockInspector;
import dev.redlock.LockInspector.NodeState;
import dev.redlock.internal.quorum.transport.NodeRequest.Session;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.NodeResponse.Failure;
import dev.redlock.internal.quorum.transport.NodeTransport;
import dev.redlock.internal.quorum.transport.ReconnectingChannel;
import dev.redlock.spi.EventLoop;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What this client knows about one node. A node is DOWN until it acknowledges a heartbeat, then YOUNG (recovering)
 * until its incarnation is admitted, and then a VOTER. It returns to YOUNG when its state is stale, and to DOWN when its
 * connection or a heartbeat fails.
 */
public final class Node {
    private static final Logger log = LoggerFactory.getLogger(Node.class);
    private static final int MAX_HISTORY_SIZE = 64;

    /** Receives a node's events. */
    interface Listener {
        /** Returns a reason if the server with this run id must not be used as this node. */
        @Nullable
        String checkRunId(Node node, String runId);

        /** The node has a new connection, or has reported that the client's session is stale. */
        void onHeartbeatRequired(Node node);

        /** The node is up again or has a new incarnation, so it may lack records of this client's leases. */
        void onRecordsInDoubt();

        void onStateChanged();

        void onNotification(int nodeIndex, @Nullable String queueEntry);
    }

    private final int index;
    private final String address;
    private final EventLoop loop;
    private final Listener listener;
    private final ReconnectingChannel channel;
    private final SequencedSet<String> replacedIncarnations = new LinkedHashSet<>();
    private final Set<String> loggedFailures = new HashSet<>();

    private NodeState state = NodeState.DOWN;
    private @Nullable Failure failure;
    private @Nullable String runId;
    private Session session = Session.NONE;
    private long incarnationSinceNanos;
    private long errorCount;

    /** False while this client must complete the recovery wait itself, although the node reports that it votes. */
    private boolean voterFlagTrusted;

    private boolean revalidating;

    Node(int index, NodeTransport transport, EventLoop loop, Listener listener) {
        this.index = index;
        this.address = transport.getAddress();
        this.loop = loop;
        this.listener = listener;
        this.channel = new ReconnectingChannel(transport, loop, new ChannelListener());
    }

    public int getIndex() {
        return index;
    }

    /** Returns the set that has only this node. */
    public int getMask() {
        return 1 << index;
    }

    public String getAddress() {
        return address;
    }

    public ReconnectingChannel getChannel() {
        return channel;
    }

    /** A node gets records only once it has registered this client. */
    public boolean isUp() {
        return state != NodeState.DOWN;
    }

    public boolean isVoter() {
        return state == NodeState.VOTER;
    }

    /** Returns whether a response that has just arrived counts as a vote. */
    public boolean isVote(NodeResponse response) {
        return response.voter() && isVoter();
    }

    /** Returns whether the node worked until its connection or session ended, and a new one is being established. */
    public boolean isRevalidating() {
        return revalidating;
    }

    /** Returns whether the first connection has neither succeeded nor failed yet. */
    boolean isConnecting() {
        return !isUp() && failure == null;
    }

    /** Returns why the node is down. */
    public Failure getFailure() {
        return failure != null ? failure : new Failure("not connected yet");
    }

    /** Returns the run id of the last connection. */
    @Nullable
    String getRunId() {
        return runId;
    }

    Session getSession() {
        return session;
    }

    /** Returns when this client first received the present incarnation. */
    long getIncarnationSinceNanos() {
        return incarnationSinceNanos;
    }

    /** Returns whether the node has gone back to an incarnation whose successor may have granted locks. */
    boolean hasReplacedIncarnation() {
        return replacedIncarnations.contains(session.incarnation());
    }

    void onHeartbeatAck(NodeResponse.HeartbeatAck ack) {
        String previous = session.incarnation();
        boolean first = session.equals(Session.NONE);
        boolean changed = !ack.session().equals(session);
        session = ack.session();
        if (!previous.equals(session.incarnation())) {
            incarnationSinceNanos = loop.nanoTime();
            // An incarnation that already votes may be another data set, which never waited for the previous one.
            voterFlagTrusted = (first || !ack.voter()) && !hasReplacedIncarnation();
            replacedIncarnations.add(previous);
            if (replacedIncarnations.size() > MAX_HISTORY_SIZE) {
                replacedIncarnations.removeFirst();
            }
        }
        boolean recordsInDoubt = changed || !isUp();
        failure = null;
        revalidating = false;
        loggedFailures.clear();
        channel.onHeartbeatAck();
        transitionTo(ack.voter() && voterFlagTrusted ? NodeState.VOTER : NodeState.YOUNG);
        if (recordsInDoubt) {
            listener.onRecordsInDoubt();
        }
    }

    /** This client has completed the recovery wait for the incarnation, and the node has confirmed its admission. */
    void onAdmitted(String incarnation) {
        if (isUp() && incarnation.equals(session.incarnation())) {
            voterFlagTrusted = true;
            transitionTo(NodeState.VOTER);
        }
    }

    void transitionToDown(Failure cause) {
        failure = cause;
        revalidating = false;
        if (loggedFailures.size() < MAX_HISTORY_SIZE && loggedFailures.add(cause.reason())) {
            log.warn("Lock node {} is down: {}", address, cause.reason());
        }
        transitionTo(NodeState.DOWN);
    }

    private void transitionTo(NodeState next) {
        if (next == state) {
            return;
        }
        state = next;
        switch (next) {
            case YOUNG -> log.info("Lock node {} is recovering: it is new or may have lost locks", address);
            case VOTER -> log.info("Lock node {} votes", address);
            case DOWN -> {}
        }
        listener.onStateChanged();
    }

    public LockInspector.Node describe(long recoveryWaitNanos, long clockOffsetMillis) {
        long remainingNanos = incarnationSinceNanos + recoveryWaitNanos - loop.nanoTime();
        return new LockInspector.Node(
                address,
                state,
                isUp() ? null : getFailure().reason(),
                Duration.ofNanos(state == NodeState.YOUNG ? Math.max(0, remainingNanos) : 0),
                channel.getLatency().getCallCount(),
                Duration.ofNanos(channel.getLatency().getTotalNanos()),
                errorCount,
                Duration.ofMillis(clockOffsetMillis),
                channel.getEvictionPolicy());
    }

    private final class ChannelListener implements ReconnectingChannel.Listener {
        @Override
        public void onConnected(String newRunId) {
            String conflict = listener.checkRunId(Node.this, newRunId);
            if (conflict != null) {
                channel.disconnect(new Failure(conflict, true));
                return;
            }
            runId = newRunId;
            listener.onHeartbeatRequired(Node.this);
        }

        @Override
        public void onResponse(NodeResponse response) {
            if (response instanceof Failure) {
                errorCount++;
            } else if (response == NodeResponse.Declined.STALE || response == NodeResponse.Declined.RECOVERING) {
                if (isVoter()) {
                    revalidating = true;
                    transitionTo(NodeState.YOUNG);
                    listener.onHeartbeatRequired(Node.this);
                }
            } else if (state == NodeState.YOUNG
                    && voterFlagTrusted
                    && response.voter()
                    && !(response instanceof NodeResponse.HeartbeatAck)) {
                transitionTo(NodeState.VOTER);
            }
        }

        @Override
        public void onDisconnected(Failure cause, boolean stalled) {
            errorCount++;
            boolean worked = isVoter() && !stalled;
            transitionToDown(cause);
            revalidating = worked;
        }

        @Override
        public void onNotification(@Nullable String queueEntry) {
            listener.onNotification(index, queueEntry);
        }
    }
}
