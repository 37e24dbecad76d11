package dev.redlock.benchmarks.drivers;

import dev.redlock.testbed.BaselineRedlock;
import java.time.Duration;

/** The driver for {@link BaselineRedlock}. */
public final class BaselineDrivers {
    public static final LockImplementation LOCK = new LockImplementation("textbook Redlock", false, nodes -> {
        // No node fails in these benchmarks, and the usual 50 ms node timeout would expire under CPU saturation.
        BaselineRedlock redlock = new BaselineRedlock(nodes, Duration.ofSeconds(10), Duration.ofSeconds(2));
        return new LockDriver(redlock::runLocked, redlock::close);
    });

    private BaselineDrivers() {}
}
