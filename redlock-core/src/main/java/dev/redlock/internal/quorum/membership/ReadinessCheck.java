package dev.redlock.internal.quorum.membership;

import dev.redlock.spi.EventLoop;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Completes a client's start: when it can grant locks, when waiting would not help, or when a setting is wrong. */
final class ReadinessCheck {
    private static final Logger log = LoggerFactory.getLogger(ReadinessCheck.class);

    private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** For the nodes beyond a quorum to respond, which also reveals a duplicate server or an earlier node list. */
    private static final long SLOW_NODE_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** For other clients' heartbeats to report the run ids that identify their nodes. */
    private static final long RUN_ID_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long CONNECT_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Membership membership;
    private final EventLoop loop;
    private final HeartbeatScheduler heartbeats;
    private final MaxLeaseTracker maxLease;
    private final Predicate<Node> hasOverdueRecords;
    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private final long startNanos;

    private EventLoop.Timer timer = EventLoop.Timer.NONE;
    private long lastWithoutQuorumNanos;
    private boolean waitLogged;

    ReadinessCheck(
            Membership membership,
            EventLoop loop,
            HeartbeatScheduler heartbeats,
            MaxLeaseTracker maxLease,
            Predicate<Node> hasOverdueRecords) {
        this.membership = membership;
        this.loop = loop;
        this.heartbeats = heartbeats;
        this.maxLease = maxLease;
        this.hasOverdueRecords = hasOverdueRecords;
        this.startNanos = loop.nanoTime();
        this.lastWithoutQuorumNanos = startNanos;
    }

    CompletableFuture<Void> start() {
        poll();
        return ready;
    }

    void stop() {
        timer.cancel();
    }

    private void poll() {
        String error = findConfigurationError();
        if (error != null) {
            loop.runAfterDrain(() -> ready.completeExceptionally(new IllegalArgumentException(error)));
        } else if (shouldWait()) {
            timer = loop.schedule(waitLogged ? 4 * POLL_INTERVAL_NANOS : POLL_INTERVAL_NANOS, this::poll);
        } else {
            loop.runAfterDrain(() -> ready.complete(null));
        }
    }

    private @Nullable String findConfigurationError() {
        return Stream.of(
                        membership.getDuplicateServer(),
                        membership.getListConflict(),
                        heartbeats.getConfirmedNodeCountConflict(),
                        describeRejections())
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private @Nullable String describeRejections() {
        List<Node> rejecting = membership.getNodes(
                membership.selectNodes(node -> node.getFailure().permanent()));
        int nodeCount = membership.getNodes().size();
        if (nodeCount - rejecting.size() >= membership.getQuorumRule().getMajority()) {
            return null;
        }
        return rejecting.stream()
                .map(node -> node.getAddress() + ": " + node.getFailure().reason())
                .collect(Collectors.joining(
                        "; ", rejecting.size() + " of " + nodeCount + " lock nodes reject this client [", "]"));
    }

    private boolean shouldWait() {
        long nowNanos = loop.nanoTime();
        long elapsedNanos = nowNanos - startNanos;
        QuorumRule rule = membership.getQuorumRule();
        int voters = membership.selectNodes(Node::isVoter);
        int upNodes = membership.selectNodes(Node::isUp);
        boolean connecting = membership.selectNodes(Node::isConnecting) != 0;
        boolean withinLimit = elapsedNanos < 2 * (maxLease.getRecoveryWaitNanos() + CONNECT_TIMEOUT_NANOS);

        if (rule.isQuorum(voters) && !heartbeats.hasNodeCountConflict()) {
            if (!rule.isQuorum(voters & ~membership.selectNodes(hasOverdueRecords))) {
                logWait(elapsedNanos, "a process that stopped without releasing its locks");
                return withinLimit;
            }
            return (connecting || upNodes != voters) && nowNanos - lastWithoutQuorumNanos < SLOW_NODE_TIMEOUT_NANOS;
        }
        lastWithoutQuorumNanos = nowNanos;
        if (heartbeats.hasNodeCountConflict()) {
            // The other client either sends another heartbeat, which confirms the conflict, or its announcement
            // expires.
            return withinLimit;
        }
        if (!rule.isQuorum(upNodes)) {
            return (connecting && elapsedNanos < CONNECT_TIMEOUT_NANOS)
                    || (Integer.bitCount(upNodes) >= rule.getMajority() && elapsedNanos < RUN_ID_TIMEOUT_NANOS);
        }
        logWait(elapsedNanos, "lock nodes that are new or restarted, which cannot be told apart");
        return withinLimit;
    }

    private void logWait(long elapsedNanos, String cause) {
        long waitNanos = maxLease.getRecoveryWaitNanos();
        if (!waitLogged && waitNanos > 0 && elapsedNanos > Math.min(SLOW_NODE_TIMEOUT_NANOS, waitNanos / 2)) {
            waitLogged = true;
            log.info(
                    "Waiting about {} ms, one lease, until any earlier locks have ended, because of {}",
                    TimeUnit.NANOSECONDS.toMillis(waitNanos),
                    cause);
        }
    }
}
