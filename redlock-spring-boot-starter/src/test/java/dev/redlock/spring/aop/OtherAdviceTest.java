package dev.redlock.spring.aop;

import static dev.redlock.spring.Database.POSTGRESQL;
import static dev.redlock.spring.TestApp.awaitInterrupt;
import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.LockLostException;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

/** An application's own aspect, which runs between the lock and the transaction. */
class OtherAdviceTest {
    private static final String KEY = "advised";

    private static volatile Advice advice;
    private static TestApp app;
    private static Service service;

    @BeforeAll
    static void start() {
        app = TestApp.of(Setup.class, OwnAspect.class, Service.class);
        service = app.getBean(Service.class);
    }

    @BeforeEach
    void resetAdvice() {
        advice = ProceedingJoinPoint::proceed;
    }

    @AfterEach
    void assertNothingIsHeld() {
        assertThat(Thread.interrupted()).as("a leaked interrupt").isFalse();
        awaitCondition().until(() -> app.getHeldKeys().isEmpty());
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void aspectsWorkOnAsynchronousMethods() {
        assertThat(service.future().join()).isEqualTo("ran");
        assertThat(service.mono().block()).isEqualTo("ran");
    }

    @Test
    void anEarlierAttemptsCommitDoesNotLetARetryCommitWithoutTheLease() {
        POSTGRESQL.reset(100);
        advice = call -> {
            assertThatIOException().isThrownBy(call::proceed);
            return call.proceed();
        };
        AtomicInteger attempts = new AtomicInteger();
        assertThatThrownBy(() -> service.transactional(() -> {
                    POSTGRESQL.getJdbc().update("update stock set units = units - 1");
                    if (attempts.incrementAndGet() == 1) {
                        throw new IOException("A checked exception commits");
                    }
                    app.loseLease(KEY);
                    return null;
                }))
                .isInstanceOf(LockLostException.class);
        assertThat(POSTGRESQL.readUnits()).isEqualTo(99);
    }

    @Test
    void anInterruptThatAdviceRestoresDoesNotLeak() {
        advice = call -> {
            try {
                return call.proceed();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException(e);
            }
        };
        assertThatThrownBy(() -> service.run(() -> {
                    app.loseLease(KEY);
                    Thread.sleep(TIMEOUT.toMillis());
                    return null;
                }))
                .isInstanceOf(LockLostException.class);
    }

    @Test
    void aBodyOnAnotherThreadHasItsLeaseAndIsInterruptedOnLoss() {
        AtomicReference<Throwable> inBody = new AtomicReference<>();
        advice = call -> runInThread(() -> inBody.getAndSet(catchThrowable(call::proceed)))
                .outcome()
                .join();
        assertThatThrownBy(() -> service.run(() -> {
                    CurrentLease.get().ensureValid();
                    app.loseLease(KEY);
                    awaitInterrupt();
                    return null;
                }))
                .isInstanceOf(LockLostException.class);
        assertThat(inBody).hasNullValue();
    }

    @Test
    void aBodyThatAdviceStopsWaitingForKeepsTheLockAndItsCaller() throws Exception {
        CompletableFuture<Boolean> started = new CompletableFuture<>();
        CompletableFuture<Boolean> adviceReturned = new CompletableFuture<>();
        Thread caller = Thread.currentThread();
        CompletableFuture<Boolean> freeInBody = new CompletableFuture<>();
        advice = call -> {
            var _ = runInThread(() -> catchThrowable(call::proceed)).outcome();
            return started.join() && adviceReturned.complete(true);
        };
        service.run(() -> {
            started.complete(true);
            // The body continues only after the advice has returned and the caller has blocked.
            awaitCondition().until(() -> adviceReturned.isDone() && caller.getState() == Thread.State.WAITING);
            return freeInBody.complete(app.isFree(KEY));
        });
        assertThat(freeInBody).isCompletedWithValue(false);
    }

    @Test
    void aBodyThatAdviceStartsAfterTheCallIsRefused() throws Exception {
        AtomicReference<ProceedingJoinPoint> queued = new AtomicReference<>();
        advice = queued::getAndSet;
        service.run(() -> "ran unlocked");
        assertThatThrownBy(queued.get()::proceed).hasMessageContaining("after its call had ended");
    }

    interface Advice {
        Object around(ProceedingJoinPoint call) throws Throwable;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Advised {}

    @Aspect
    @Order(1)
    static class OwnAspect {
        /** Binding the annotation makes Spring look for the current invocation in a thread-local. */
        @Around(value = "@annotation(mark)", argNames = "call,mark")
        Object around(ProceedingJoinPoint call, Advised mark) throws Throwable {
            return advice.around(call);
        }
    }

    @EnableAspectJAutoProxy
    @EnableTransactionManagement
    static class Setup {
        @Bean
        DataSourceTransactionManager transactionManager() {
            return new DataSourceTransactionManager(POSTGRESQL.getDataSource());
        }
    }

    static class Service {
        @Advised
        @DistributedLock(name = KEY)
        Object run(Callable<?> body) throws Exception {
            return body.call();
        }

        @Advised
        @Transactional
        @DistributedLock(name = KEY)
        void transactional(Callable<?> body) throws Exception {
            body.call();
        }

        @Advised
        @DistributedLock(name = KEY)
        CompletableFuture<String> future() {
            return CompletableFuture.completedFuture("ran");
        }

        @Advised
        @DistributedLock(name = KEY)
        Mono<String> mono() {
            return Mono.just("ran");
        }
    }
}
