package dev.redlock.chaos.systems;

import dev.redlock.chaos.history.Event;
import dev.redlock.chaos.history.Event.Tag;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** The targets of one fault, and what it may use of the run. */
public record FaultContext(
        List<Integer> serverIndexes,
        List<Integer> clientIndexes,
        Random random,
        IntFunction<Runnable> clientReplacer,
        Consumer<Event> history) {

    public int getClientIndex() {
        return clientIndexes.getFirst();
    }

    /**
     * Kills the target client and launches its next JVM. The returned action lets that JVM connect, so that it can do so
     * within milliseconds of a fault.
     */
    public Runnable prepareReplacementClient() {
        return clientReplacer.apply(getClientIndex());
    }

    /** Steps servers' wall clocks. It records a forward step, which shortens reservations. */
    void stepServerClocks(Duration step, Consumer<Duration> clocks) {
        long startNanos = System.nanoTime();
        clocks.accept(step);
        if (step.isPositive()) {
            history.accept(Event.at(startNanos, Tag.FORWARD_CLOCK_STEP, System.nanoTime()));
        }
    }
}
