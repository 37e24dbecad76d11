package dev.redlock.benchmarks.drivers;

import dev.redlock.LockClient;
import dev.redlock.internal.quorum.QuorumStore;
import dev.redlock.internal.quorum.transport.NodeTransport;
import dev.redlock.internal.redis.connection.ConnectionSettings;
import dev.redlock.internal.redis.connection.StandaloneTransport;
import dev.redlock.spi.LockClients;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

/** Clients of which every other one has a wall clock that is 50 ms behind. The builder has no such setting. */
public final class ClockSkewDrivers {
    public static final LockImplementation LOCK = new LockImplementation(
            "Redlock with 50 ms clock skew",
            true,
            nodes -> RedlockDrivers.createDriver(
                    connect(nodes), (client, key) -> client.lock(key).acquire(RedlockDrivers.WAIT_TIMEOUT)));

    private static final AtomicInteger CLIENT_COUNT = new AtomicInteger();

    private ClockSkewDrivers() {}

    private static LockClient connect(List<String> nodes) {
        long offsetMicros = CLIENT_COUNT.getAndIncrement() % 2 * 50_000L;
        LongSupplier wallMicros = () -> ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()) - offsetMicros;
        List<NodeTransport> transports =
                StandaloneTransport.createAll(nodes, "lock:", new ConnectionSettings(null, null, null));
        return LockClients.awaitReadyOrClose(LockClients.create(
                LockClients.createContext().withWallClock(wallMicros),
                context -> new QuorumStore(context, transports, Duration.ofSeconds(10), true)));
    }
}
