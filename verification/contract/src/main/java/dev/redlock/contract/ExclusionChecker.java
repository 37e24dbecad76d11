package dev.redlock.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A resource that fails when a writer overlaps with anyone, or presents a token that is not the highest. */
final class ExclusionChecker {
    private static final int WRITER = 1 << 16;

    private final AtomicInteger occupancy = new AtomicInteger();
    private final AtomicLong highestToken = new AtomicLong();
    private final AtomicInteger writeCount = new AtomicInteger();

    void write(Lease lease) {
        write(lease.fencingToken());
    }

    void write(long fencingToken) {
        assertThat(occupancy.getAndAdd(WRITER))
                .as("concurrent readers and writers")
                .isZero();
        assertThat(highestToken.getAndSet(fencingToken)).as("the last token").isLessThan(fencingToken);
        LockSupport.parkNanos(50_000);
        writeCount.incrementAndGet();
        occupancy.addAndGet(-WRITER);
    }

    void read() {
        assertThat(occupancy.incrementAndGet()).as("concurrent writers").isLessThan(WRITER);
        LockSupport.parkNanos(50_000);
        occupancy.decrementAndGet();
    }

    int getWriteCount() {
        return writeCount.get();
    }
}
