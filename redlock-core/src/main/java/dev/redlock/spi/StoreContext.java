package dev.redlock.spi;

import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/**
 * The environment that one client and its store share. A simulation replaces all of it. {@link
 * LockClients#createContext()} returns the production one.
 *
 * @param loop runs every call to the store and its claims, and has the monotonic clock; the client closes it
 * @param wallClockMicros microseconds since the epoch; it may be wrong or step, so exclusion must not depend on it
 * @param random yields a different sequence for each client
 * @param processName identifies the process to operators, as {@code pid@host} without spaces
 */
public record StoreContext(EventLoop loop, LongSupplier wallClockMicros, RandomGenerator random, String processName) {

    /** Reads the wall clock. */
    public long getWallMicros() {
        return wallClockMicros.getAsLong();
    }

    /** Returns a copy with another wall clock. */
    public StoreContext withWallClock(LongSupplier wallClockMicros) {
        return new StoreContext(loop, wallClockMicros, random, processName);
    }

    /** Returns a copy with another random source. */
    public StoreContext withRandom(RandomGenerator random) {
        return new StoreContext(loop, wallClockMicros, random, processName);
    }
}
