package dev.redlock.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.NamedLock;
import dev.redlock.Redlock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MemoryTokensTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    /** The next process starts from the clock, and a fence may outlive this one. */
    @Test
    void unusedBlocksDoNotCarryTokensAheadOfTheClock() {
        try (LockClient client = Redlock.inMemory()) {
            NamedLock lock = client.lock("stock");
            Lease first = lock.acquire(TIMEOUT);
            // Each writer reserves a block for the callers behind it, and then has to make way for a reader.
            CompletableFuture<?>[] turns = new CompletableFuture<?>[20_000];
            for (int i = 0; i < turns.length; i++) {
                turns[i] = (i % 2 == 0 ? lock.shared() : lock)
                        .acquireAsync(TIMEOUT)
                        .thenCompose(Lease::closeAsync);
            }
            first.close();
            CompletableFuture.allOf(turns).join();

            try (Lease last = lock.acquire(TIMEOUT)) {
                assertThat(Instant.EPOCH.plus(last.fencingToken(), ChronoUnit.MICROS))
                        .isBefore(Instant.now().plusMillis(100));
            }
        }
    }
}
