package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.formatMillis;

import dev.redlock.LockClient;
import dev.redlock.NamedLock;
import java.time.Duration;
import java.util.List;

/** The parameters of one acquire. A duration of 0 omits its option. */
record AcquireSpec(
        List<String> keys,
        boolean fair,
        boolean shared,
        boolean backgroundRelease,
        long holdAtLeastNanos,
        long holdAtMostNanos,
        long timeoutNanos) {

    /** Longer than any run. */
    static final long NO_TIMEOUT = EventScheduler.HOUR;

    static AcquireSpec tryOnce(String... keys) {
        return new AcquireSpec(List.of(keys), false, false, false, 0, 0, 0);
    }

    static AcquireSpec waitFor(String... keys) {
        return tryOnce(keys).withTimeout(NO_TIMEOUT);
    }

    AcquireSpec withTimeout(long nanos) {
        return new AcquireSpec(keys, fair, shared, backgroundRelease, holdAtLeastNanos, holdAtMostNanos, nanos);
    }

    AcquireSpec asFair() {
        return new AcquireSpec(keys, true, shared, backgroundRelease, holdAtLeastNanos, holdAtMostNanos, timeoutNanos);
    }

    AcquireSpec asShared() {
        return new AcquireSpec(keys, fair, true, backgroundRelease, holdAtLeastNanos, holdAtMostNanos, timeoutNanos);
    }

    AcquireSpec withHoldAtLeast(long nanos) {
        return new AcquireSpec(keys, fair, shared, backgroundRelease, nanos, holdAtMostNanos, timeoutNanos);
    }

    NamedLock createLock(LockClient client) {
        NamedLock lock = client.lock(keys);
        lock = fair ? lock.fair() : lock;
        lock = shared ? lock.shared() : lock;
        lock = backgroundRelease ? lock.releaseInBackground() : lock;
        lock = holdAtLeastNanos > 0 ? lock.holdAtLeast(Duration.ofNanos(holdAtLeastNanos)) : lock;
        return holdAtMostNanos > 0 ? lock.holdAtMost(Duration.ofNanos(holdAtMostNanos)) : lock;
    }

    boolean conflictsOn(String key, AcquireSpec other) {
        return !(shared && other.shared) && keys.contains(key) && other.keys.contains(key);
    }

    @Override
    public String toString() {
        return keys
                + (fair ? " fair" : "")
                + (shared ? " shared" : "")
                + (backgroundRelease ? " releaseInBackground" : "")
                + (holdAtLeastNanos > 0 ? " holdAtLeast " + formatMillis(holdAtLeastNanos) : "")
                + (holdAtMostNanos > 0 ? " holdAtMost " + formatMillis(holdAtMostNanos) : "")
                + (timeoutNanos == NO_TIMEOUT ? "" : " timeout " + formatMillis(timeoutNanos));
    }
}
