package dev.redlock.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.NamedLock;
import dev.redlock.Redlock;
import dev.redlock.testbed.RedisServers;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The examples of docs/api.md. */
@Execution(ExecutionMode.CONCURRENT) // The first start on empty servers waits for one lease.
class ApiExamplesTest {
    private final Ledger ledger = new Ledger();

    @Test
    void firstLock() {
        try (RedisServers servers = RedisServers.start(3)) {
            pay(servers.getAddresses());
        }
        assertThat(ledger.tokens.get("paid")).isPositive();
    }

    private void pay(List<String> addresses) {
        try (LockClient locks =
                Redlock.builder().nodes(addresses).lease(Duration.ofSeconds(10)).build()) {
            try (Lease lease = locks.lock("order:7").acquire(Duration.ofSeconds(3))) {
                ledger.write("paid", lease.fencingToken());
            }
        }
    }

    @Test
    void longWork() {
        List<String> rows = List.of("a", "b");
        Duration wait = Duration.ofSeconds(3);
        AtomicBoolean cancelled = new AtomicBoolean();
        try (LockClient locks = Redlock.inMemory()) {
            try (Lease lease = locks.lock("import").acquire(wait)) {
                lease.onLost(() -> cancelled.set(true));
                for (String row : rows) {
                    lease.ensureValid();
                    ledger.write(row, lease.fencingToken());
                }
            }
        }
        assertThat(ledger.tokens).containsOnlyKeys(rows);
        assertThat(cancelled).isFalse();
    }

    @Test
    void kinds() {
        try (LockClient locks = Redlock.inMemory()) {
            NamedLock basket = locks.lock(List.of("sku:1", "sku:2"));
            NamedLock reader = locks.lock("price:1").shared();
            NamedLock ticket = locks.lock("show:9").fair();
            NamedLock nightly = locks.lock("report").holdAtLeast(Duration.ofMinutes(1));
            NamedLock bounded = locks.lock("export").holdAtMost(Duration.ofHours(2));
            Lock javaLock = locks.lock("cache").asJavaLock();

            assertThat(List.of(basket, reader, ticket, nightly, bounded))
                    .allSatisfy(lock -> assertThat(lock.tryAcquire()).isPresent());
            assertThat(javaLock.tryLock()).isTrue();
        }
    }

    private static final class Ledger {
        final Map<String, Long> tokens = new LinkedHashMap<>();

        void write(String entry, long token) {
            tokens.put(entry, token);
        }
    }
}
