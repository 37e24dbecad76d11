package dev.redlock.simulation;

import java.util.ArrayList;
import java.util.List;

/** One direction between a client and a node. While it is blocked, messages are buffered, as TCP retransmits them. */
final class SimPipe {

    private final EventScheduler scheduler;
    private final SeededRandom random;
    private final long latencyNanos;
    private final long jitterNanos;
    private final List<Runnable> buffered = new ArrayList<>();
    private long maxExtraDelayNanos;
    private boolean blocked;

    SimPipe(EventScheduler scheduler, SeededRandom random, long latencyNanos, long jitterNanos) {
        this.scheduler = scheduler;
        this.random = random;
        this.latencyNanos = latencyNanos;
        this.jitterNanos = jitterNanos;
    }

    void send(Runnable delivery) {
        scheduler.schedule(latencyNanos + random.nextLong(jitterNanos + maxExtraDelayNanos), () -> {
            if (blocked) {
                buffered.add(delivery);
            } else {
                delivery.run();
            }
        });
    }

    void setMaxExtraDelay(long delayNanos) {
        maxExtraDelayNanos = delayNanos;
    }

    long getMaxExtraDelayNanos() {
        return maxExtraDelayNanos;
    }

    void block() {
        blocked = true;
    }

    boolean isImpaired() {
        return blocked || maxExtraDelayNanos > 0;
    }

    void restore() {
        blocked = false;
        maxExtraDelayNanos = 0;
        takeBuffered().forEach(this::send);
    }

    /** Removes the buffered messages. The caller delivers them later, or drops them. */
    List<Runnable> takeBuffered() {
        List<Runnable> deliveries = List.copyOf(buffered);
        buffered.clear();
        return deliveries;
    }
}
