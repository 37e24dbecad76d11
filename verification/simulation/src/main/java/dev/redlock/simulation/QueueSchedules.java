package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.MILLISECOND;
import static dev.redlock.simulation.ScenarioFixture.WAIT;

import java.util.List;

/** Schedules for the rules of the wait queue. */
final class QueueSchedules {

    private QueueSchedules() {}

    /** Readers overlap continuously, so the key is never free unless new ones wait behind the writer. */
    static void checkReadersQueueBehindWriter(ScenarioFixture fixture) {
        List<SimClient> readers = List.of(fixture.startClient(1000), fixture.startClient(1000));
        SimClient writer = fixture.startClient(1000);
        for (int i = 0; i < 50; i++) {
            SimClient reader = readers.get(i % 2);
            fixture.scheduler.schedule(i * 40L * MILLISECOND, () -> {
                SimAcquire acquire = reader.acquire(WAIT.asShared());
                acquire.setCompletionListener(() -> reader.loop.scheduleInProcess(100 * MILLISECOND, acquire::close));
            });
        }
        fixture.runForMillis(100);
        fixture.expectGrantWithin(200, "starvation", writer.acquire(WAIT));
    }

    /** A waiter for both keys must not block the second for the holder of the first. */
    static void checkQueueUpToFirstBusyKey(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(1000);
        fixture.acquireLock(holder, AcquireSpec.waitFor("a"));
        fixture.startClient(1000).acquire(AcquireSpec.waitFor("a", "b"));
        fixture.runForMillis(200);
        fixture.expectGrantWithin(3000, "deadlock", holder.acquire(AcquireSpec.waitFor("b")));
    }

    /** A writer waits behind a reader of its own client, and a later reader waits in another client. */
    static void checkFairWriterBehindReader(ScenarioFixture fixture) {
        SimClient first = fixture.startClient(1000);
        SimClient second = fixture.startClient(1000);
        SimAcquire holder = fixture.acquireLock(fixture.startClient(1000));
        SimAcquire reader = first.acquire(WAIT.asFair().asShared());
        fixture.runForMillis(20);
        SimAcquire writer = first.acquire(WAIT.asFair());
        fixture.runForMillis(20);
        second.acquire(WAIT.asFair().asShared());
        fixture.runForMillis(20);
        holder.close();
        fixture.runUntil(reader::isValid);
        reader.close();
        fixture.expectGrantWithin(200, "fairness", writer);
    }
}
