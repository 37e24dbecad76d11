package dev.redlock.internal.client;

import dev.redlock.spi.EventLoop;
import dev.redlock.spi.LockStore;
import dev.redlock.spi.StoreContext;

/** The collaborators that all wait queues of one client share. None of them refers back to a queue. */
record ClientServices(
        LockStore store,
        StoreContext context,
        Watchdog watchdog,
        ReleaseTracker releases,
        ClientCounters counters,
        KeyGates gates) {

    ClientServices(LockStore store, StoreContext context) {
        this(
                store,
                context,
                new Watchdog(context.loop(), store.getLeaseDuration().toNanos()),
                new ReleaseTracker(context.loop()),
                new ClientCounters(),
                new KeyGates(context.loop()));
    }

    EventLoop loop() {
        return context.loop();
    }
}
