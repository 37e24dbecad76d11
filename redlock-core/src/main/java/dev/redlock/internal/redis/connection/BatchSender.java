package dev.redlock.internal.redis.connection;

import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.NodeTransport;
import dev.redlock.internal.quorum.transport.RequestQueue;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The loop of a connection's thread: it sends whatever has queued as one batch, and reads the responses.
 *
 * <p>If no caller waits for them, as for a background release, it first waits about one round trip for the next batch.
 * That batch is then sent without waiting for the previous one, so a caller's next acquire still takes one round trip.
 */
final class BatchSender {
    private static final long MIN_READ_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long IDLE_TIMEOUT_NANOS = TimeUnit.HOURS.toNanos(1);

    private final RequestQueue queue;
    private final NodeTransport.Listener listener;
    private volatile @Nullable Thread thread;
    private volatile boolean stopped;
    private long roundTripNanos;

    /** A batch whose responses have not been read. */
    private record SentBatch(Supplier<List<NodeResponse>> responses, long sentNanos) {}

    BatchSender(RequestQueue queue, NodeTransport.Listener listener) {
        this.queue = queue;
        this.listener = listener;
    }

    /**
     * Returns only after {@link #stop}, or if an argument throws.
     *
     * @param confirmation gets the last responses, when the connection has no unread reply
     */
    void run(
            Function<List<NodeRequest>, Supplier<List<NodeResponse>>> send,
            Runnable flush,
            UnaryOperator<List<NodeResponse>> confirmation) {
        thread = Thread.currentThread();
        while (!stopped) {
            List<NodeRequest> batch = awaitBatch(IDLE_TIMEOUT_NANOS);
            if (batch.isEmpty()) {
                continue;
            }
            SentBatch last = new SentBatch(send.apply(batch), System.nanoTime());
            if (queue.isLastBatchInBackground()) {
                flush.run();
                SentBatch background = last;
                batch = awaitBatch(Math.max(MIN_READ_DELAY_NANOS, roundTripNanos));
                if (batch.isEmpty()) {
                    deliver(background.responses().get(), background);
                    continue;
                }
                last = new SentBatch(send.apply(batch), System.nanoTime());
                deliver(background.responses().get(), background);
            }
            List<NodeResponse> responses = confirmation.apply(last.responses().get());
            // It falls at once and rises slowly, because a large batch takes longer than a round trip.
            roundTripNanos = Math.min(
                    System.nanoTime() - last.sentNanos(),
                    roundTripNanos == 0 ? Long.MAX_VALUE : roundTripNanos + roundTripNanos / 8);
            deliver(responses, last);
        }
    }

    private List<NodeRequest> awaitBatch(long timeoutNanos) {
        long deadlineNanos = System.nanoTime() + timeoutNanos;
        List<NodeRequest> batch = queue.takeBatch();
        for (long remainingNanos = timeoutNanos;
                batch.isEmpty() && remainingNanos > 0 && !stopped;
                remainingNanos = deadlineNanos - System.nanoTime()) {
            listener.parkSender(remainingNanos);
            batch = queue.takeBatch();
        }
        return batch;
    }

    private void deliver(List<NodeResponse> responses, SentBatch batch) {
        listener.onResponses(responses, System.nanoTime() - batch.sentNanos());
    }

    void wakeUp() {
        LockSupport.unpark(thread);
    }

    void stop() {
        stopped = true;
        wakeUp();
    }
}
