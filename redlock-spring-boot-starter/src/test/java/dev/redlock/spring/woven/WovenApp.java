package dev.redlock.spring.woven;

import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import dev.redlock.spring.internal.invocation.LockObserver;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.context.annotation.AdviceMode;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

/** Run under the weaving agent. It prints which keys were held in each kind of call. */
@EnableAsync(mode = AdviceMode.ASPECTJ)
@EnableTransactionManagement(mode = AdviceMode.ASPECTJ)
public class WovenApp {
    private static final AtomicInteger WAITS = new AtomicInteger();
    private static final List<String> TRANSACTION = new ArrayList<>();
    private static final TestApp APP = new TestApp();

    public static void main(String[] arguments) {
        try (TestApp app = APP.start(WovenApp.class, Service.class)) {
            Service service = app.getBean(Service.class);
            System.out.println(
                    "> through the proxy: " + service.visible() + (WAITS.get() == 1 ? ", acquired once" : ""));
            service.callItself();
        }
    }

    @Bean
    LockObserver observer() {
        return name -> () -> {
            WAITS.incrementAndGet();
            return LockObserver.Call.IGNORED;
        };
    }

    @Bean
    Executor taskExecutor() {
        return new SimpleAsyncTaskExecutor("app-");
    }

    @Bean
    DataSourceTransactionManager transactionManager() {
        var manager = new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
        manager.addListener(new TransactionExecutionListener() {
            @Override
            public void beforeBegin(TransactionExecution transaction) {
                TRANSACTION.add("begin " + APP.getHeldKeys());
            }

            @Override
            public void afterCommit(TransactionExecution transaction, Throwable failure) {
                TRANSACTION.add("commit " + APP.getHeldKeys());
            }
        });
        return manager;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @DistributedLock(name = "meta")
    @interface MetaLock {}

    public static class Service {
        public void callItself() {
            System.out.println("> on this: " + visible());
            System.out.println("> private: " + hidden());
            System.out.println("> static: " + detached());
            System.out.println("> meta-annotated: " + meta());
            System.out.println("> future: " + future().join());
            System.out.println("> mono twice: " + mono().repeat(1).collectList().block());
            System.out.println("> async: " + async().join());
            write();
            System.out.println("> transaction: " + TRANSACTION);
        }

        @DistributedLock(name = "public")
        public List<String> visible() {
            return APP.getHeldKeys();
        }

        @DistributedLock(name = "private")
        private List<String> hidden() {
            return APP.getHeldKeys();
        }

        @DistributedLock(name = "static")
        static List<String> detached() {
            return APP.getHeldKeys();
        }

        @MetaLock
        public List<String> meta() {
            return APP.getHeldKeys();
        }

        @DistributedLock(name = "future")
        public CompletableFuture<List<String>> future() {
            return CompletableFuture.supplyAsync(APP::getHeldKeys);
        }

        @DistributedLock(name = "mono")
        public Mono<List<String>> mono() {
            return Mono.fromSupplier(APP::getHeldKeys);
        }

        @Async
        @DistributedLock(name = "async")
        public CompletableFuture<String> async() {
            return CompletableFuture.completedFuture(
                    APP.getHeldKeys() + " on " + Thread.currentThread().getName());
        }

        @Transactional
        @DistributedLock(name = "transaction")
        public void write() {}
    }
}
