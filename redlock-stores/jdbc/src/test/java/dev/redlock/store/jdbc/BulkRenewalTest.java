package dev.redlock.store.jdbc;

import static dev.redlock.store.jdbc.SqlUnderTest.LEASE;
import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Many held leases, with the default settings. */
@Tag("once")
class BulkRenewalTest {
    private static final int ACQUIRE_BATCH_SIZE = 200;
    static final List<Named<Supplier<DatabaseFixture>>> DATABASES = List.of(
            Named.of("PostgreSQL", DatabaseFixture::startPostgres),
            Named.of("MySQL", DatabaseFixture::startMySql),
            Named.of("MariaDB", DatabaseFixture::startMariaDb));

    @Test
    void renewalsShareStatements() {
        try (FaultyDataSource network = new FaultyDataSource("jdbc:h2:mem:renewal;DB_CLOSE_DELAY=-1")) {
            // With 40 ms per statement, two threads could renew fewer than 200 leases in time one by one.
            network.failIf(sql -> {
                if (sql.contains("SET expires_at")) {
                    LockSupport.parkNanos(40_000_000);
                }
                return false;
            });
            assertNoLeaseIsLost(JdbcLocks.builder(network).createTable(true).lease(LEASE), 600, LEASE.plusSeconds(1));
        }
    }

    @Tag("soak")
    @ParameterizedTest
    @FieldSource("DATABASES")
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    void noneOf100000LeasesIsLost(Supplier<DatabaseFixture> startDatabase) {
        try (DatabaseFixture database = startDatabase.get()) {
            assertNoLeaseIsLost(database.createSchema().migrate().createBuilder(), 100_000, Duration.ofSeconds(30));
        }
    }

    private static void assertNoLeaseIsLost(JdbcLocks builder, int leaseCount, Duration holdTime) {
        try (LockClient client = builder.build()) {
            List<Lease> leases = new ArrayList<>();
            while (leases.size() < leaseCount) {
                IntStream.range(leases.size(), leases.size() + ACQUIRE_BATCH_SIZE)
                        .mapToObj(index -> client.lock("key" + index).acquireAsync(TIMEOUT))
                        .toList()
                        .forEach(future -> leases.add(future.join()));
            }
            assertRemainsTrue(holdTime, () -> client.inspector().counts().held() == leaseCount);
            assertThat(leases.stream().filter(Lease::isValid).count()).isEqualTo(leaseCount);
        }
    }
}
