package dev.redlock.spring.internal.invocation;

import static dev.redlock.spring.Database.MYSQL;
import static dev.redlock.spring.Database.POSTGRESQL;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.spring.Database;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

/** A locked method inside a caller's transaction, at each database's default isolation level. */
class SnapshotTest {
    private TestApp app;
    private Database database;
    private Shop shop;
    private TransactionTemplate transaction;

    private void start(Database database) {
        start(database, database.getDataSource());
    }

    private void start(Database database, DataSource dataSource) {
        this.database = database;
        database.reset(100);
        app = new TestApp()
                .with(context -> context.registerBean(JdbcTemplate.class, () -> new JdbcTemplate(dataSource)))
                .with(context -> context.registerBean(
                        DataSourceTransactionManager.class, () -> new DataSourceTransactionManager(dataSource)))
                .start(Shop.class);
        shop = app.getBean(Shop.class);
        transaction = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
    }

    @AfterEach
    void stop() {
        app.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aSnapshotFromBeforeTheLockFailsTheCallAndReservesNothing(Database database) {
        start(database);
        assertThatThrownBy(() -> runAfterStaleRead(shop::sellAndReserve))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("Shop.sellAndReserve", "REQUIRES_NEW", "READ_COMMITTED", "allowStaleReads");
        assertThat(database.readUnits()).isEqualTo(99);
        assertThat(app.isFree("stock")).isTrue();

        assertThatThrownBy(() -> runAfterStaleRead(() -> shop.sellAsync().join()))
                .hasMessageContaining("snapshot");
        assertThatThrownBy(
                        () -> runAfterStaleRead(() -> shop.sellOnSubscription().block()))
                .hasMessageContaining("snapshot");
        assertThatThrownBy(() -> shop.sell("stock", () -> shop.sell("other", () -> {})))
                .hasMessageContaining("snapshot");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void eachFixThatTheMessageNamesWorks(Database database) {
        start(database);
        transaction.executeWithoutResult(_ -> {
            shop.sell("stock", () -> shop.sell("stock", () -> {}));
            shop.sell("stock", () -> {});
        });
        assertThat(database.readUnits()).isEqualTo(97);

        runAfterStaleRead(shop::sellInNewTransaction);
        assertThat(database.readUnits()).isEqualTo(95);

        runAfterStaleRead(shop::decrement);
        assertThat(database.readUnits()).isEqualTo(93);

        transaction.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
        runAfterStaleRead(() -> shop.sell("stock", () -> {}));
        assertThat(database.readUnits()).isEqualTo(91);
    }

    @Test
    void anEarlierCallThatAllowedStaleReadsDoesNotCoverALaterOne() {
        start(MYSQL);
        assertThatThrownBy(() -> runAfterStaleRead(() -> {
                    shop.decrement();
                    shop.sell("stock", () -> {});
                }))
                .hasMessageContaining("snapshot");
    }

    @Test
    void postgresqlReadsCurrentDataByDefault() {
        start(POSTGRESQL);
        runAfterStaleRead(() -> shop.sell("stock", () -> {}));
        assertThat(database.readUnits()).isEqualTo(98);
    }

    @Test
    void theCheckDoesNotFetchALazyConnection() {
        AtomicInteger fetchCount = new AtomicInteger();
        start(MYSQL, new LazyConnectionDataSourceProxy(MYSQL.getDataSource()) {
            @Override
            protected DataSource obtainTargetDataSource() {
                fetchCount.incrementAndGet();
                return super.obtainTargetDataSource();
            }
        });
        transaction.executeWithoutResult(_ -> {
            fetchCount.set(0);
            shop.run(() -> assertThat(fetchCount).hasValue(0));
        });
        assertThatThrownBy(() -> runAfterStaleRead(() -> shop.run(() -> {}))).hasMessageContaining("snapshot");
    }

    /** Reads in a transaction, lets another connection sell one unit, and then makes the call. */
    private void runAfterStaleRead(Runnable call) {
        transaction.executeWithoutResult(_ -> {
            app.getBean(JdbcTemplate.class).queryForList("select units from stock");
            runInThread(() -> database.getJdbc().update("update stock set units = units - 1"))
                    .result();
            call.run();
        });
    }

    @EnableTransactionManagement
    static class Shop {
        private final JdbcTemplate jdbc;

        Shop(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @DistributedLock(name = "stock")
        void run(Runnable body) {
            body.run();
        }

        @Transactional
        @DistributedLock(key = "#key")
        void sell(String key, Runnable afterWrite) {
            readAndWrite();
            afterWrite.run();
        }

        @DistributedLock(name = "stock", holdAtLeast = "1h")
        void sellAndReserve() {
            readAndWrite();
        }

        @DistributedLock(name = "stock")
        CompletableFuture<Integer> sellAsync() {
            return CompletableFuture.completedFuture(readAndWrite());
        }

        @DistributedLock(name = "stock")
        Mono<Integer> sellOnSubscription() {
            return Mono.fromSupplier(this::readAndWrite);
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        @DistributedLock(name = "stock")
        void sellInNewTransaction() {
            readAndWrite();
        }

        @DistributedLock(name = "stock", allowStaleReads = true)
        void decrement() {
            jdbc.update("update stock set units = units - 1");
        }

        private int readAndWrite() {
            return jdbc.update(
                    "update stock set units = ?", jdbc.queryForObject("select units from stock", Integer.class) - 1);
        }
    }
}
