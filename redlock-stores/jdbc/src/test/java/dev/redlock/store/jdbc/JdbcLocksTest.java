package dev.redlock.store.jdbc;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.assertRemainsTrue;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.runInThreads;
import static dev.redlock.testbed.TestConcurrency.since;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockUnavailableException;
import dev.redlock.spi.LockClients;
import dev.redlock.spi.StoreContext;
import dev.redlock.spring.autoconfigure.RedlockAutoConfiguration;
import dev.redlock.store.common.AttemptResult.Granted;
import dev.redlock.store.common.BlockingClaim;
import dev.redlock.store.common.HashedClaimRequest;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.support.TransactionTemplate;

/** The store beside the application's pool and transactions, on H2. */
@Execution(ExecutionMode.CONCURRENT)
class JdbcLocksTest {
    private static final Duration LEASE = Duration.ofSeconds(4);

    private final HikariDataSource pool = new HikariDataSource();
    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(RedlockAutoConfiguration.class, JdbcLocksAutoConfiguration.class))
            .withBean(DataSource.class, () -> pool)
            .withPropertyValues("redlock.store=jdbc");

    JdbcLocksTest() {
        pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
        pool.setMaximumPoolSize(2);
    }

    @AfterEach
    void close() {
        pool.close();
    }

    private static LockClient buildClient(DataSource dataSource) {
        return JdbcLocks.builder(dataSource).createTable(true).lease(LEASE).build();
    }

    @Test
    void thePropertiesSetTheTableThePrefixAndTheLease() {
        application
                .withPropertyValues(
                        "redlock.jdbc.create-table=true", "redlock.key-prefix=lock:app:", "redlock.lease=5s")
                .run(context -> {
                    try (Lease lease = context.getBean(LockClient.class)
                                    .lock("key")
                                    .acquire(Duration.ZERO);
                            LockClient other = buildClient(pool)) {
                        assertThat(lease.remaining()).isLessThan(Duration.ofSeconds(5));
                        assertThat(other.lock("app:key").tryAcquire()).isEmpty();
                        assertThat(other.lock("key").tryAcquire()).isPresent();
                    }
                });
    }

    @Test
    void aMissingTableFailsTheStartAndNamesTheFix() {
        application.run(
                context -> assertThat(context).getFailure().hasStackTraceContaining("redlock.jdbc.create-table"));
    }

    @Test
    void theShippedSchemaServesAMigration() {
        new ResourceDatabasePopulator(new ClassPathResource("dev/redlock/store/jdbc/schema.sql")).execute(pool);
        application.run(context -> assertThat(
                        context.getBean(LockClient.class).lock("key").tryAcquire())
                .isPresent());
    }

    /** Returns the connection of the thread's transaction, and hides the pool as another library's wrapper would. */
    private DataSource createTransactionAwareDataSource() {
        return new DelegatingDataSource(new TransactionAwareDataSourceProxy(pool));
    }

    @Test
    void buildingAClientDoesNotCommitTheCallersTransaction() {
        JdbcTemplate sql = new JdbcTemplate(pool);
        sql.execute("CREATE TABLE payment (id INT)");
        new TransactionTemplate(new DataSourceTransactionManager(pool)).executeWithoutResult(transaction -> {
            sql.update("INSERT INTO payment VALUES (1)");
            buildClient(createTransactionAwareDataSource()).close();
            transaction.setRollbackOnly();
        });
        assertThat(sql.queryForList("SELECT id FROM payment")).isEmpty();
    }

    @Test
    void aFullPoolBehindSpringsProxiesIsNoOutage() throws SQLException {
        try (LockClient client =
                        buildClient(new TransactionAwareDataSourceProxy(new LazyConnectionDataSourceProxy(pool)));
                Connection first = pool.getConnection();
                Connection second = pool.getConnection()) {
            assertThat(first).isNotSameAs(second);
            assertThat(client.lock("key").tryAcquire()).isPresent();
        }
    }

    @Test
    void newConnectionsFollowThePoolsRotatedCredentials() {
        JdbcTemplate admin = new JdbcTemplate(new DriverManagerDataSource(pool.getJdbcUrl()));
        admin.execute("CREATE USER rotated PASSWORD 'secret' ADMIN");
        try (LockClient client = buildClient(pool)) {
            pool.setCredentials(Credentials.of("rotated", "secret"));
            admin.execute("SELECT ABORT_SESSION(session_id) FROM information_schema.sessions"
                    + " WHERE session_id <> SESSION_ID()");
            client.lock("key").acquire(TIMEOUT);
            assertThat(admin.queryForList("SELECT user_name FROM information_schema.sessions", String.class))
                    .contains("ROTATED");
        }
    }

    @Test
    void aStepOfTheDatabasesClockDoesNotGiveAValidLeaseAway() {
        try (LockClient holder = JdbcLocks.builder(pool)
                .createTable(true)
                .lease(Duration.ofMinutes(10))
                .build()) {
            Lease lease = holder.lock("key").acquire(TIMEOUT);
            // As if the database's clock had stepped far ahead. The contender starts later, and sweeps first.
            new JdbcTemplate(pool).update("UPDATE redlock_claim_v1 SET expires_at = 1");
            try (LockClient contender = buildClient(pool)) {
                assertThat(contender.lock("key").tryAcquire()).isEmpty();
                assertThat(lease.isValid()).isTrue();
                lease.close();
                assertThat(contender.lock("key").tryAcquire()).isPresent();
            }
        }
    }

    @Test
    void aRollbackDoesNotUndoALock() {
        pool.setAutoCommit(false);
        try (LockClient client = buildClient(createTransactionAwareDataSource());
                LockClient other = buildClient(pool)) {
            new TransactionTemplate(new DataSourceTransactionManager(pool)).executeWithoutResult(transaction -> {
                client.lock("key").acquire(TIMEOUT);
                assertThat(other.lock("key").tryAcquire()).isEmpty();
                transaction.setRollbackOnly();
            });
            assertThat(other.lock("key").tryAcquire()).isEmpty();
        }
    }

    @Test
    void heldLocksHoldNoConnection() {
        AtomicInteger borrowed = new AtomicInteger();
        DataSource counting = new DelegatingDataSource(pool) {
            @Override
            public Connection getConnection() throws SQLException {
                borrowed.incrementAndGet();
                return super.getConnection();
            }
        };
        try (LockClient client = buildClient(counting)) {
            for (int key = 0; key < 10; key++) {
                client.lock("key" + key).acquire(TIMEOUT);
            }
            assertThat(borrowed).hasValueGreaterThan(10);
            awaitCondition().until(() -> pool.getHikariPoolMXBean().getActiveConnections() == 0);
            assertThat(client.inspector().counts().held()).isEqualTo(10);
        }
    }

    @Test
    void transactionsThatFillThePoolStillGetAndKeepTheirLocks() {
        CyclicBarrier full = new CyclicBarrier(2);
        try (LockClient client = buildClient(pool)) {
            runInThreads(2, thread -> {
                try (Connection transaction = pool.getConnection()) {
                    full.await();
                    try (Lease lease = client.lock("key").acquire(TIMEOUT)) {
                        assertRemainsTrue(thread == 0 ? LEASE : Duration.ZERO, lease::isValid);
                    }
                    full.await();
                    assertThat(transaction.isClosed()).isFalse();
                }
            });
        }
    }

    @Test
    void aFullPoolOfAnotherKindIsAnOutageAndNoDeadlock() throws SQLException {
        try (LockClient client = buildClient(new DelegatingDataSource(pool))) {
            try (Connection first = pool.getConnection();
                    Connection second = pool.getConnection()) {
                assertThat(first).isNotSameAs(second);
                assertThatThrownBy(client.lock("key")::tryAcquire).isInstanceOf(LockUnavailableException.class);
            }
            assertThat(client.lock("key").acquire(TIMEOUT)).matches(Lease::isValid);
        }
    }

    @Test
    void tokensStayAboveThoseOfSweptRowsWhateverTheClocksSay() {
        JdbcTemplate sql = new JdbcTemplate(pool);
        try (LockClient client = buildClient(pool)) {
            long highToken;
            try (Lease lease = client.lock("key").acquire(TIMEOUT)) {
                // As if this holder's clock were a day ahead.
                highToken = lease.fencingToken() + Duration.ofDays(1).toNanos() / 1000;
                sql.update("UPDATE redlock_claim_v1 SET last_token = ?", highToken);
            }
            awaitCondition()
                    .untilAsserted(
                            () -> assertThat(sql.queryForList("SELECT key_hash FROM redlock_claim_v1", String.class))
                                    .containsExactly("floor"));
            assertThat(client.lock("key").acquire(TIMEOUT).fencingToken()).isGreaterThan(highToken);
        }
    }

    @Test
    void tokenBlocksShrinkWhileTokensAreAheadOfTheClock() throws Exception {
        StoreContext context = LockClients.createContext().withWallClock(() -> 1);
        try (SqlBackend backend = new SqlBackend(context, pool, LEASE, true)) {
            backend.sendHeartbeat();
            int requestedCount = 1_000_000_000;
            assertThat(acquireAndRelease(backend, "first", requestedCount).tokenCount())
                    .isEqualTo(requestedCount);

            long startNanos = System.nanoTime();
            Granted paced = acquireAndRelease(backend, "second", requestedCount);
            assertThat(paced.firstToken()).isGreaterThan(requestedCount);
            assertThat((long) paced.tokenCount())
                    .isBetween(1L, since(startNanos).toNanos() / 1000);
        } finally {
            context.loop().close();
        }
    }

    private static Granted acquireAndRelease(SqlBackend backend, String claimId, int tokenCount) throws Exception {
        // The listener is null, because a claim that is neither queued nor renewed has no events.
        BlockingClaim claim =
                backend.createClaim(new HashedClaimRequest(claimId, List.of("key"), false, false, 0), null);
        Granted granted = (Granted) claim.attempt(tokenCount);
        claim.release(0);
        return granted;
    }
}
