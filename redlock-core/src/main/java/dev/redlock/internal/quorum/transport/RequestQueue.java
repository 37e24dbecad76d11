package dev.redlock.internal.quorum.transport;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;

/** The requests of one connection. The event loop adds them, and the connection takes all that are queued as a batch. */
public final class RequestQueue {
    /** Far above what held leases can queue, which is one renewal each. */
    private static final int CAPACITY = 1 << 20;

    // Each gets a share of every batch, so that neither can starve the other.
    private final Queue<PendingRequest> foreground = new ArrayDeque<>();
    private final Queue<PendingRequest> renewals = new ArrayDeque<>();

    private final Queue<List<PendingRequest>> inFlight = new ArrayDeque<>();
    private boolean senderParked = true;
    private boolean lastBatchInBackground;
    private volatile boolean progressed;

    /** One request may exceed this alone. */
    private int keysPerShare = LatencyTracker.KEYS_PER_CALL;

    enum AddResult {
        QUEUED,
        NEEDS_FLUSH,
        FULL
    }

    synchronized AddResult add(PendingRequest pending) {
        if (foreground.size() + renewals.size() >= CAPACITY) {
            return AddResult.FULL;
        }
        pending.queued = true;
        (pending.request instanceof NodeRequest.Renew ? renewals : foreground).add(pending);
        boolean needsFlush = senderParked;
        senderParked = false;
        return needsFlush ? AddResult.NEEDS_FLUSH : AddResult.QUEUED;
    }

    /** Returns whether the request was still unsent, in which case it is never sent. */
    synchronized boolean cancel(PendingRequest pending) {
        boolean unsent = pending.queued;
        pending.queued = false;
        return unsent;
    }

    synchronized boolean isUnsent(PendingRequest pending) {
        return pending.queued;
    }

    /** Takes the next batch. After an empty one, the connection gets a flush when there is another request. */
    public synchronized List<NodeRequest> takeBatch() {
        List<PendingRequest> batch = new ArrayList<>();
        takeShare(foreground, batch);
        takeShare(renewals, batch);
        if (batch.isEmpty()) {
            senderParked = true;
            return List.of();
        }
        inFlight.add(batch);
        List<NodeRequest> requests = new ArrayList<>(batch.size());
        lastBatchInBackground = true;
        for (PendingRequest pending : batch) {
            lastBatchInBackground &= pending.background;
            requests.add(pending.request);
        }
        return Collections.unmodifiableList(requests);
    }

    /** Returns whether no caller waits for any response to the last batch that was taken. */
    public synchronized boolean isLastBatchInBackground() {
        return lastBatchInBackground;
    }

    /** The connection has read a reply. A large batch has several, so it is not taken for a stalled node. */
    public void markProgress() {
        progressed = true;
    }

    /** Returns whether the node has responded since the last call, or has no request. */
    boolean checkProgress() {
        boolean responded = progressed;
        progressed = false;
        return responded || isIdle();
    }

    synchronized void setKeysPerShare(int keyCount) {
        keysPerShare = keyCount;
    }

    private void takeShare(Queue<PendingRequest> source, List<PendingRequest> batch) {
        int keyCount = 0;
        while (!source.isEmpty()
                && (keyCount == 0 || keyCount + source.element().request.getKeyCount() <= keysPerShare)) {
            PendingRequest pending = source.remove();
            if (pending.queued) {
                pending.queued = false;
                keyCount += pending.request.getKeyCount();
                batch.add(pending);
            }
        }
    }

    synchronized List<PendingRequest> takeOldestInFlight() {
        return inFlight.remove();
    }

    synchronized boolean isIdle() {
        return senderParked && inFlight.isEmpty();
    }

    /** Empties the queue of a connection that has ended. */
    synchronized List<PendingRequest> takeAll() {
        while (!takeBatch().isEmpty()) {
            // Moves every request to inFlight.
        }
        List<PendingRequest> all = inFlight.stream().flatMap(List::stream).toList();
        inFlight.clear();
        return all;
    }
}
