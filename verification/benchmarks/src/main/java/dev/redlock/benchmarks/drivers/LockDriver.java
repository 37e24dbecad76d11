package dev.redlock.benchmarks.drivers;

import dev.redlock.LockInspector;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One client of a lock library.
 *
 * @param cycle acquires the key's lock, runs the body and releases the lock
 * @param inspector null unless the driver exposes a Redlock client
 */
public record LockDriver(
        BiConsumer<String, Runnable> cycle,
        Runnable shutdown,
        @Nullable LockInspector inspector) implements AutoCloseable {

    public LockDriver(BiConsumer<String, Runnable> cycle, Runnable shutdown) {
        this(cycle, shutdown, null);
    }

    public static LockDriver of(Function<String, Lock> locks, Runnable shutdown) {
        return new LockDriver(
                (key, body) -> {
                    Lock lock = locks.apply(key);
                    lock.lock();
                    try {
                        body.run();
                    } finally {
                        lock.unlock();
                    }
                },
                shutdown);
    }

    /** Derives the {@code size} keys of a multi-key lock from {@code key}. */
    static List<String> createKeySet(String key, int size) {
        return IntStream.range(0, size).mapToObj(i -> key + ":" + i).toList();
    }

    @Override
    public void close() {
        shutdown.run();
    }
}
