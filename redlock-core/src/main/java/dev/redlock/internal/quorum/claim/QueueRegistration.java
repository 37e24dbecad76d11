package dev.redlock.internal.quorum.claim;

import dev.redlock.internal.quorum.membership.Membership;
import dev.redlock.internal.quorum.membership.Node;
import dev.redlock.spi.EventLoop;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A claim's entry in the nodes' wait queues, and when it tries again. It affects fairness and speed, never safety. */
final class QueueRegistration {
    /** A release reaches the nodes one by one, so an attempt at the first notification would often be too early. */
    private static final long NOTIFICATION_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(3);

    private static final int TIMESTAMP_DIGITS = 16;

    private final String entry;
    private final Membership membership;
    private final ClaimRegistry registry;
    private final EventLoop loop;
    private final Runnable onWakeUp;

    private int queuedNodes;
    private int freeNodes;
    private EventLoop.@Nullable Timer timer;
    private boolean registered;
    private boolean notified;
    private boolean waiting;

    QueueRegistration(
            long timestampMicros,
            String id,
            Membership membership,
            ClaimRegistry registry,
            EventLoop loop,
            Runnable onWakeUp) {
        String timestamp = Long.toString(timestampMicros);
        this.entry = "0".repeat(TIMESTAMP_DIGITS - timestamp.length()) + timestamp + ":" + id;
        this.membership = membership;
        this.registry = registry;
        this.loop = loop;
        this.onWakeUp = onWakeUp;
    }

    /** It is the same on all nodes, so that all prefer the same waiter. */
    String getEntry() {
        return entry;
    }

    void onAttemptStarted() {
        stopWaiting();
        freeNodes = 0;
        notified = false;
    }

    void markFree(Node node) {
        freeNodes |= node.getMask();
    }

    void markQueued(Node node) {
        queuedNodes |= node.getMask();
        if (!registered) {
            registered = true;
            registry.addWaiter(entry, this::onNotification);
        }
    }

    /** Returns whether the node may have the entry, and counts it as removed. */
    boolean markRemoved(Node node) {
        boolean queued = (queuedNodes & node.getMask()) != 0;
        queuedNodes &= ~node.getMask();
        return queued;
    }

    void startWaiting() {
        waiting = true;
        scheduleWakeUp();
    }

    private void onNotification(int nodeIndex) {
        freeNodes |= 1 << nodeIndex;
        notified = true;
        scheduleWakeUp();
    }

    private void scheduleWakeUp() {
        if (!waiting || !notified) {
            return;
        }
        int requiredCount = Math.min(membership.getQuorumRule().getMajority(), Integer.bitCount(queuedNodes));
        if (Integer.bitCount(freeNodes) >= requiredCount) {
            wakeUp();
        } else if (timer == null) {
            timer = loop.schedule(NOTIFICATION_DELAY_NANOS, this::wakeUp);
        }
    }

    private void wakeUp() {
        stopWaiting();
        onWakeUp.run();
    }

    private void stopWaiting() {
        waiting = false;
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    void close() {
        stopWaiting();
        if (registered) {
            registry.removeWaiter(entry);
        }
    }
}
