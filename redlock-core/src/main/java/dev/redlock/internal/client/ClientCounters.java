package dev.redlock.internal.client;

import dev.redlock.LockInspector;
import java.util.concurrent.atomic.AtomicLong;

/** Loop tasks write these counters, and meters read them from any thread. */
final class ClientCounters {
    final AtomicLong openLeases = new AtomicLong();
    final AtomicLong waiters = new AtomicLong();
    final AtomicLong renewals = new AtomicLong();
    final AtomicLong losses = new AtomicLong();

    LockInspector.Counts createSnapshot() {
        return new LockInspector.Counts(openLeases.get(), waiters.get(), renewals.get(), losses.get());
    }
}
