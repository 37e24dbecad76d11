package dev.redlock.spring.jdbc;

import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_READ_COMMITTED;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_SERIALIZABLE;

import dev.redlock.LockLostException;
import dev.redlock.spring.Database;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.support.TransactionTemplate;

class JdbcFenceTest {

    @Nested
    class OnPostgres extends Contract {
        OnPostgres() {
            super(Database.POSTGRESQL);
        }
    }

    @Nested
    @Tag("once")
    class OnMariaDb extends Contract {
        OnMariaDb() {
            super(Database.MARIADB);
        }
    }

    @Nested
    @Tag("once")
    class OnMySql extends Contract {
        OnMySql() {
            super(Database.MYSQL);
        }
    }

    @Nested
    class OnH2 extends Contract {
        OnH2() {
            super(Database.H2);
        }
    }

    @Test
    void missingTablesNameTheSchema() {
        var empty = new DriverManagerDataSource("jdbc:h2:mem:");
        assertThatIllegalStateException()
                .isThrownBy(() -> new TransactionTemplate(new DataSourceTransactionManager(empty))
                        .executeWithoutResult(status -> new JdbcFence(empty).check("a", 1)))
                .withMessageContaining(JdbcFence.SCHEMA);
    }

    abstract static class Contract {
        private final Database database;
        private final JdbcFence fence;
        private final TransactionTemplate transaction;

        Contract(Database database) {
            this.database = database;
            fence = new JdbcFence(database.getDataSource());
            transaction = new TransactionTemplate(new DataSourceTransactionManager(database.getDataSource()));
        }

        @BeforeEach
        void reset() {
            database.reset(10);
        }

        @Test
        void equalAndHigherTokensPassAndLowerOnesDoNot() {
            long token = (1L << 53) - 2;
            checkToken("a", token);
            checkToken("a", token);
            checkToken("a", token + 1);
            assertRefused("a", token);
            checkToken("b", 1);
        }

        @Test
        void keysThatACollationWouldConfuseStayApart() {
            List<String> keys = List.of("a", "A", "a ", "á", "a\0", "'; drop table stock; --", "锁".repeat(341));
            for (int i = 0; i < keys.size(); i++) {
                checkToken(keys.get(i), 100 - i);
            }
            assertThat(countRows()).isEqualTo(keys.size());
        }

        @Test
        void aRolledBackCheckLeavesNoTrace() {
            transaction.executeWithoutResult(status -> {
                fence.check("a", 9);
                status.setRollbackOnly();
            });
            checkToken("a", 8);
        }

        @Test
        void catchingTheRefusalDoesNotSaveTheTransaction() {
            checkToken("a", 9);
            assertThatThrownBy(() -> transaction.executeWithoutResult(status -> {
                        database.getJdbc().update("update stock set units = 0");
                        assertThatThrownBy(() -> fence.check("a", 8)).isInstanceOf(LockLostException.class);
                    }))
                    .isInstanceOf(LockLostException.class);
            assertThat(database.readUnits()).isEqualTo(10);
        }

        @Test
        void aLaterHolderWaitsForATransactionThatHasPassed() {
            checkToken("a", 1);
            CompletableFuture<Integer> seen = transaction.execute(status -> {
                fence.check("a", 2);
                CompletableFuture<Integer> later = runInThread(() -> transaction.execute(next -> {
                            fence.check("a", 3);
                            return database.readUnits();
                        }))
                        .outcome();
                assertThatThrownBy(() -> later.get(150, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
                database.getJdbc().update("update stock set units = 9");
                return later;
            });
            assertThat(seen.join()).isEqualTo(9);
        }

        @Test
        void newKeysDoNotHoldEachOtherUp() {
            transaction.executeWithoutResult(status -> {
                fence.check("a", 2);
                assertThat(runInThread(() -> checkToken("b", 1)).outcome()).succeedsWithin(Duration.ofSeconds(20));
            });
        }

        @Test
        void itRefusesToRunWhereItCouldGuardNothing() {
            assertThatIllegalStateException().isThrownBy(() -> fence.check("a", 1));
            var elsewhere = new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
            new TransactionTemplate(elsewhere).executeWithoutResult(status -> {
                database.readUnits();
                assertThatIllegalStateException().isThrownBy(() -> fence.check("a", 1));
                assertThatIllegalStateException().isThrownBy(() -> fence.prune(Duration.ZERO));
            });
            assertThatIllegalArgumentException().isThrownBy(() -> checkToken("a", 0));
            assertThatIllegalArgumentException().isThrownBy(() -> fence.prune(Duration.ofDays(-1)));
            assertThat(countRows()).isZero();
        }

        @Test
        void pruningRemovesOnlyIdleRowsAndStillRefusesTheirStaleTokens() {
            checkToken("old", 50);
            database.getJdbc().update("update redlock_fence set checked_at = 0");
            checkToken("recent", 20);

            assertThat(fence.prune(Duration.ofDays(7))).isEqualTo(1);

            assertRefused("old", 49);
            assertRefused("old", 49);
            checkToken("old", 50);
            checkToken("recent", 21);
            Database.createFenceTables(database.getDataSource());
            assertRefused("unseen", 49);
        }

        @Test
        void pruningGoesThroughManyBatchesAndNeverLowersTheFloor() {
            database.getJdbc()
                    .batchUpdate(
                            "insert into redlock_fence values (?, ?, 1, 0)",
                            IntStream.rangeClosed(1, 1100)
                                    .mapToObj(i -> new Object[] {"hash" + i, i})
                                    .toList());
            assertThat(fence.prune(Duration.ZERO)).isEqualTo(1100);
            assertThat(fence.prune(Duration.ZERO)).isZero();
            assertRefused("a", 1099);
        }

        @ParameterizedTest
        @ValueSource(ints = {ISOLATION_READ_COMMITTED, ISOLATION_REPEATABLE_READ, ISOLATION_SERIALIZABLE})
        void aSnapshotFromBeforeALaterTokenOrItsPruningLetsNothingThrough(int isolation) {
            TransactionTemplate stale = new TransactionTemplate(transaction.getTransactionManager());
            stale.setIsolationLevel(isolation);
            for (String key : List.of("kept", "pruned")) {
                assertThatThrownBy(() -> stale.executeWithoutResult(status -> {
                            database.readUnits();
                            runInThread(() -> checkToken(key, 9)
                                            && key.equals("pruned")
                                            && fence.prune(Duration.ZERO) > 0)
                                    .outcome()
                                    .join();
                            fence.check(key, 8);
                        }))
                        .as(key)
                        .isInstanceOfAny(LockLostException.class, DataAccessException.class);
            }
        }

        @Test
        void tablesWrittenByVersion010OpenUnchanged() {
            database.getJdbc().batchUpdate("drop table redlock_fence", "drop table redlock_fence_floor");
            new ResourceDatabasePopulator(new ClassPathResource("fence-0.1.0.sql")).execute(database.getDataSource());
            Database.createFenceTables(database.getDataSource());

            assertRefused("stock:锁", 89);
            checkToken("stock:锁", 90);
            assertRefused("pruned", 49);
            checkToken("pruned", 50);
            assertThat(database.getJdbc()
                            .queryForList("select checks from redlock_fence order by token", Integer.class))
                    .containsExactly(1, 3);
        }

        @Test
        void anUnknownSchemaVersionIsRefused() {
            database.getJdbc().update("update redlock_fence_floor set schema_version = 2");
            try {
                assertThatIllegalStateException()
                        .isThrownBy(() -> checkToken("a", 1))
                        .withMessageContaining("version 1");
            } finally {
                database.getJdbc().update("update redlock_fence_floor set schema_version = 1");
            }
        }

        @Test
        void theOneColumnFormRefusesAnOlderToken() {
            assertThat(setUnits(7, 20)).isTrue();
            assertThat(setUnits(8, 19)).isFalse();
            assertThat(database.readUnits()).isEqualTo(7);
        }

        private boolean setUnits(int units, long token) {
            var jdbc = database.getJdbc();
            int id = 1;
            int changed = jdbc.update(
                    "update stock set units = ?, fence = ? where id = ? and fence <= ?", units, token, id, token);
            return changed == 1;
        }

        private boolean checkToken(String key, long token) {
            transaction.executeWithoutResult(status -> fence.check(key, token));
            return true;
        }

        private void assertRefused(String key, long token) {
            assertThatThrownBy(() -> checkToken(key, token)).isInstanceOf(LockLostException.class);
        }

        private int countRows() {
            return database.getJdbc().queryForObject("select count(*) from redlock_fence", Integer.class);
        }
    }
}
