package dev.redlock.internal.quorum.claim;

import dev.redlock.spi.EventLoop;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Bounds the rounds in flight. A grant counts from the start of its round, so time in a long request queue shortens the
 * lease, and a burst would be granted leases that have nearly ended. Time in this queue does not count.
 */
final class InFlightLimiter {
    static final int MIN_KEY_LIMIT = 2048;

    private enum State {
        IDLE,
        QUEUED,
        IN_FLIGHT
    }

    private final EventLoop loop;
    private final Queue<Permit> queue = new ArrayDeque<>();
    private int keyLimit = MIN_KEY_LIMIT;
    private int inFlightKeyCount;
    private boolean dispatchScheduled;

    InFlightLimiter(EventLoop loop) {
        this.loop = loop;
    }

    void setKeyLimit(int keyLimit) {
        this.keyLimit = keyLimit;
        scheduleDispatch();
    }

    Permit createPermit(int keyCount, Runnable startRound) {
        return new Permit(keyCount, startRound);
    }

    private void dispatch() {
        dispatchScheduled = false;
        for (int count = 0; count < keyLimit && inFlightKeyCount < keyLimit && !queue.isEmpty(); count++) {
            Permit next = queue.remove();
            if (next.state == State.QUEUED) {
                next.start();
            }
        }
        scheduleDispatch();
    }

    /** In a task of its own, because a round can end in the middle of another round's work. */
    private void scheduleDispatch() {
        if (!dispatchScheduled && inFlightKeyCount < keyLimit && !queue.isEmpty()) {
            dispatchScheduled = true;
            loop.execute(this::dispatch);
        }
    }

    /** One claim's permit, for one round at a time. */
    final class Permit {
        private final int keyCount;
        private final Runnable startRound;
        private State state = State.IDLE;

        private Permit(int keyCount, Runnable startRound) {
            this.keyCount = keyCount;
            this.startRound = startRound;
        }

        /** Starts the round once there is capacity. A round that is repeated before its release keeps its capacity. */
        void acquire() {
            if (state == State.IN_FLIGHT) {
                startRound.run();
            } else if (inFlightKeyCount < keyLimit && queue.isEmpty()) {
                start();
            } else if (state == State.IDLE) {
                state = State.QUEUED;
                queue.add(this);
            }
        }

        private void start() {
            state = State.IN_FLIGHT;
            inFlightKeyCount += keyCount;
            startRound.run();
        }

        /** Ends the round, or the wait for it. */
        void release() {
            if (state == State.IN_FLIGHT) {
                inFlightKeyCount -= keyCount;
                scheduleDispatch();
            }
            state = State.IDLE;
        }
    }
}
