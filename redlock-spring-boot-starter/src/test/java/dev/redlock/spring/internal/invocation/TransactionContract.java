package dev.redlock.spring.internal.invocation;

import static dev.redlock.spring.Database.POSTGRESQL;
import static dev.redlock.spring.TestApp.awaitInterrupt;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.redlock.Lease;
import dev.redlock.LockLostException;
import dev.redlock.Redlock;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import dev.redlock.spring.jdbc.JdbcFence;
import dev.redlock.testbed.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

/** How locks and transactions interact, on PostgreSQL. Subclasses supply a transaction manager and a way to write. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TransactionContract {
    private static final String KEY = "stock";

    TestApp app;
    Shop shop;
    private TransactionTemplate transaction;

    /** Registers a transaction manager and a {@link Stock}. */
    abstract void register(AnnotationConfigApplicationContext context);

    private TestApp start(TestApp fresh, Class<?> transactions) {
        return fresh.properties("redlock.wait-time=60s")
                .with(context -> context.registerBean(
                        DataSource.class, POSTGRESQL::getDataSource, definition -> definition.setDestroyMethodName("")))
                .with(this::register)
                .start(transactions, Shop.class);
    }

    @BeforeAll
    void start() {
        app = start(new TestApp(), Innermost.class);
        shop = app.getBean(Shop.class);
        transaction = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
    }

    @BeforeEach
    void resetStock() {
        POSTGRESQL.reset(100);
    }

    @AfterEach
    void assertNothingIsHeld() {
        assertThat(Thread.interrupted()).as("a leaked interrupt").isFalse();
        awaitCondition().until(() -> app.getHeldKeys().isEmpty());
    }

    @AfterAll
    void stop() {
        app.close();
    }

    @Test
    void twoInstancesLoseNoUpdateToASlowCommitWhoeverOpensTheTransaction() {
        try (RedisServer redis = RedisServer.start();
                TestApp a = start(createAppOnRedis(redis), Innermost.class);
                TestApp b = start(createAppOnRedis(redis), Outermost.class)) {
            List<TestApp> instances = List.of(a, b);
            runConcurrently(i -> instances
                    .get(i % 2)
                    .getBean(Shop.class)
                    .sell(() -> beforeCommit(TransactionContract::delayBriefly)));
            assertThat(POSTGRESQL.readUnits()).isEqualTo(50);

            runConcurrently(i -> new TransactionTemplate(instances.get(i % 2).getBean(PlatformTransactionManager.class))
                    .executeWithoutResult(status -> {
                        instances.get(i % 2).getBean(Shop.class).sell(() -> {});
                        delayBriefly();
                    }));
            assertThat(POSTGRESQL.readUnits()).isZero();
        }
    }

    @Test
    void theLockIsTakenBeforeTheTransactionBeginsWhateverItsOrder() {
        try (TestApp early = start(new TestApp(), Outermost.class)) {
            Lease other = early.holdAsOther(KEY);
            CompletableFuture<Object> sale = runInThread(() -> {
                        early.getBean(Shop.class).sell(() -> {});
                        return null;
                    })
                    .outcome();
            early.awaitWaiters(1);
            assertThat(((HikariDataSource) POSTGRESQL.getDataSource())
                            .getHikariPoolMXBean()
                            .getActiveConnections())
                    .isZero();
            other.close();
            sale.join();
        }
    }

    @Test
    void theCallersTransactionKeepsTheLockAndMayTakeItAgain() {
        transaction.executeWithoutResult(status -> {
            shop.sell(() -> {});
            shop.sell(() -> {});
            assertThat(app.isFree(KEY)).isFalse();
        });
        assertThat(app.isFree(KEY)).isTrue();
        assertThat(POSTGRESQL.readUnits()).isEqualTo(98);
    }

    @Test
    void theCallersRollbackReleasesToo() {
        transaction.executeWithoutResult(status -> {
            shop.runWithoutTransaction(() -> null);
            assertThat(app.isFree(KEY)).isFalse();
            status.setRollbackOnly();
        });
        assertThat(app.isFree(KEY)).isTrue();
    }

    @Test
    void aTransactionOfItsOwnDoesNotWaitForTheCallers() {
        transaction.executeWithoutResult(status -> {
            shop.sellInNewTransaction();
            assertThat(app.isFree(KEY)).isTrue();
        });
        assertThat(POSTGRESQL.readUnits()).isEqualTo(99);
    }

    @Test
    void aLossInTheBodyRollsBack() {
        assertThatThrownBy(() -> shop.sell(() -> {
                    app.loseLease(KEY);
                    awaitInterrupt();
                }))
                .isInstanceOf(LockLostException.class);
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
    }

    @Test
    void aCheckedExceptionThatWouldCommitRollsBackAndStaysTheCause() {
        IOException own = new IOException();
        assertThatThrownBy(() -> shop.sellChecked(() -> {
                    app.loseLease(KEY);
                    throw own;
                }))
                .isInstanceOf(LockLostException.class)
                .cause()
                .isSameAs(own);
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
    }

    @Test
    void aLossDuringTheLastCallbackBeforeTheCommitRollsBack() {
        assertThatThrownBy(() -> shop.sell(() -> beforeCommit(() -> app.loseLease(KEY))))
                .isInstanceOf(LockLostException.class);
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
    }

    @Test
    void aLossAfterTheMethodRollsBackTheCallersTransactionWithoutAnInterrupt() {
        assertThatThrownBy(() -> transaction.executeWithoutResult(status -> {
                    shop.sell(() -> {});
                    beforeCommit(() -> app.loseLease(KEY));
                }))
                .isInstanceOf(LockLostException.class);
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
    }

    @Test
    void aCallerThatSwallowsTheLossStillCannotCommit() {
        assertThatThrownBy(() -> transaction.executeWithoutResult(status -> assertThatThrownBy(
                                () -> shop.runWithoutTransaction(() -> {
                                    app.getBean(Stock.class).decrement();
                                    app.loseLease(KEY);
                                    return null;
                                }))
                        .isInstanceOf(LockLostException.class)))
                .isInstanceOf(LockLostException.class);
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
    }

    @Test
    void aLossRollsBackATransactionThatBeganInsideTheMethod() {
        assertThatThrownBy(() -> shop.runWithoutTransaction(() -> transaction.execute(status -> {
                    app.getBean(Stock.class).decrement();
                    app.loseLease(KEY);
                    awaitInterrupt();
                    return null;
                })))
                .isInstanceOf(LockLostException.class);
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
    }

    @Test
    void committedWorkIsNotReportedAsFailed() {
        shop.sell(() -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                app.loseLease(KEY);
                delayBriefly();
                assertThat(Thread.currentThread().isInterrupted()).isFalse();
            }
        }));
        assertThat(shop.<String>runWithoutTransaction(() -> {
                    transaction.executeWithoutResult(
                            status -> app.getBean(Stock.class).decrement());
                    app.loseLease(KEY);
                    awaitInterrupt();
                    return "sold";
                }))
                .isEqualTo("sold");
        assertThat(POSTGRESQL.readUnits()).isEqualTo(98);
    }

    @Test
    void anEarlierReadOnlyTransactionDoesNotHideALoss() {
        TransactionTemplate reading = new TransactionTemplate(transaction.getTransactionManager());
        reading.setReadOnly(true);
        assertThatThrownBy(() -> shop.runWithoutTransaction(() -> {
                    reading.executeWithoutResult(status -> {});
                    app.loseLease(KEY);
                    return null;
                }))
                .isInstanceOf(LockLostException.class);
    }

    @Test
    void aFutureStaysInTheCallersTransactionAndIsHeldUntilBothEnd() {
        CompletableFuture<String> work = new CompletableFuture<>();
        CompletableFuture<String> result = transaction.execute(status -> {
            status.setRollbackOnly();
            return shop.sellThen(work);
        });
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
        assertThat(app.isFree(KEY)).isFalse();
        work.complete("done");
        assertThat(result.join()).isEqualTo("done");

        transaction.executeWithoutResult(status -> {
            shop.sellThen(work).join();
            shop.sellThen(work).join();
            assertThat(app.isFree(KEY)).isFalse();
        });
    }

    @Test
    void aFutureThatBorrowsTheTransactionsLockKeepsItPastTheCommit() {
        CompletableFuture<String> work = new CompletableFuture<>();
        CompletableFuture<String> result = transaction.execute(status -> {
            shop.sellThen(CompletableFuture.completedFuture("first")).join();
            return shop.sellThen(work);
        });
        assertThat(POSTGRESQL.readUnits()).isEqualTo(98);
        assertThat(app.isFree(KEY)).isFalse();
        work.complete("second");
        assertThat(result.join()).isEqualTo("second");
    }

    @Test
    void aCommitBeforeThePendingWorkDoesNotHideALoss() {
        CompletableFuture<String> result = shop.sellThen(new CompletableFuture<>());
        awaitCondition().until(() -> POSTGRESQL.readUnits() == 99);
        app.loseLease(KEY);
        assertThatThrownBy(result::join).hasCauseInstanceOf(LockLostException.class);
    }

    @Test
    void theCallersCommitDoesNotHideALossUnderPendingWork() {
        CompletableFuture<String> result = transaction.execute(status -> shop.sellThen(new CompletableFuture<>()));
        app.loseLease(KEY);
        assertThatThrownBy(result::join).hasCauseInstanceOf(LockLostException.class);
    }

    @Test
    void aBeanThatInjectsItselfIsFencedToo() {
        try (TestApp circular =
                start(new TestApp().with(context -> context.register(SelfInjected.class)), Innermost.class)) {
            circular.getBean(SelfInjected.class).sell();
        }
        assertThat(POSTGRESQL.getJdbc().queryForList("select token from redlock_fence"))
                .hasSize(1);
    }

    @Test
    void theBodyOfAMonoMethodStaysInItsThreadBoundTransaction() {
        assertThat(shop.isInTransaction().block()).isTrue();
    }

    @Test
    void aMonoStaysInTheTransactionOfTheThreadThatSubscribes() {
        transaction.executeWithoutResult(status -> {
            status.setRollbackOnly();
            shop.sellOnSubscription().block();
            shop.sellOnSubscription().block();
            assertThat(app.isFree(KEY)).isFalse();
        });
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
    }

    @Test
    void aFencedMethodRecordsEachKeysToken() {
        long token = shop.sellFenced(List.of("a", "b"), () -> {});
        assertThat(POSTGRESQL.getJdbc().queryForList("select token from redlock_fence", Long.class))
                .containsExactly(token, token);
        assertThat(POSTGRESQL.readUnits()).isEqualTo(99);
    }

    @Test
    void aStaleTokenStopsAFencedMethodBeforeItsBody() {
        transaction.executeWithoutResult(status -> app.getBean(JdbcFence.class).check("b", 1L << 53));
        assertThatThrownBy(() -> shop.sellFenced(List.of("a", "b"), () -> {
                    throw new AssertionError("The body ran");
                }))
                .isInstanceOf(LockLostException.class)
                .hasMessageContaining("database refused");
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
    }

    @Test
    void aFencedMethodWithoutATransactionGetsOne() {
        assertThatIllegalStateException()
                .isThrownBy(() -> shop.sellFencedOnly(() -> {
                    throw new IllegalStateException("sold out");
                }))
                .withMessage("sold out");
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
        shop.sellFencedOnly(() -> {});
        assertThat(POSTGRESQL.readUnits()).isEqualTo(99);
    }

    @Test
    void aFencedMethodMayBeReenteredButNotFromASuspendedTransaction() {
        shop.sellFenced(List.of(KEY), () -> shop.sellFencedOnly(() -> {}));
        assertThatIllegalStateException()
                .isThrownBy(() -> shop.sellFenced(List.of(KEY), shop::sellFencedInNewTransaction))
                .withMessageContaining("REQUIRES_NEW");
        assertThat(POSTGRESQL.readUnits()).isEqualTo(98);
    }

    private static TestApp createAppOnRedis(RedisServer redis) {
        return new TestApp()
                .client(() -> Redlock.builder()
                        .skipRecoveryWait(true)
                        .nodes(redis.getAddress())
                        .build());
    }

    private static void runConcurrently(IntConsumer buyer) {
        IntStream.range(0, 50)
                .mapToObj(i -> runInThread(() -> {
                            buyer.accept(i);
                            return i;
                        })
                        .outcome())
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static void delayBriefly() {
        LockSupport.parkNanos(5_000_000);
    }

    static void beforeCommit(Runnable action) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                action.run();
            }
        });
    }

    /** Reads the units and writes one less, which is only right under a lock. */
    interface Stock {
        void decrement();
    }

    @EnableTransactionManagement
    static class Innermost {}

    @EnableTransactionManagement(order = Ordered.HIGHEST_PRECEDENCE)
    static class Outermost {}

    static class SelfInjected {
        @Autowired
        SelfInjected self;

        @Transactional
        @DistributedLock(name = KEY, fenced = true)
        void sell() {}
    }

    static class Shop {
        private final Stock stock;

        Shop(Stock stock) {
            this.stock = stock;
        }

        @Transactional
        @DistributedLock(name = KEY)
        void sell(Runnable then) {
            stock.decrement();
            then.run();
        }

        @Transactional
        @DistributedLock(name = KEY)
        void sellChecked(Callable<?> then) throws Exception {
            stock.decrement();
            then.call();
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        @DistributedLock(name = KEY)
        void sellInNewTransaction() {
            stock.decrement();
        }

        @DistributedLock(name = KEY)
        <T> T runWithoutTransaction(Supplier<T> body) {
            return body.get();
        }

        @Transactional
        @DistributedLock(name = KEY)
        CompletableFuture<String> sellThen(CompletableFuture<String> work) {
            stock.decrement();
            return work;
        }

        @Transactional
        @DistributedLock(name = KEY)
        Mono<Boolean> isInTransaction() {
            return Mono.just(TransactionSynchronizationManager.isActualTransactionActive());
        }

        @DistributedLock(name = KEY)
        Mono<Void> sellOnSubscription() {
            return Mono.fromRunnable(stock::decrement);
        }

        @Transactional
        @DistributedLock(key = "#keys", fenced = true)
        long sellFenced(List<String> keys, Runnable then) {
            stock.decrement();
            then.run();
            return CurrentLease.get().fencingToken();
        }

        @DistributedLock(name = KEY, fenced = true)
        void sellFencedOnly(Runnable then) {
            stock.decrement();
            then.run();
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        @DistributedLock(name = KEY, fenced = true)
        void sellFencedInNewTransaction() {
            stock.decrement();
        }
    }
}
