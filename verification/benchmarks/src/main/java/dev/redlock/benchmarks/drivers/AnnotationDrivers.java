package dev.redlock.benchmarks.drivers;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.jdbc.JdbcFence;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** The annotation in a Boot application with Actuator's meters and an in-memory H2 database. */
public final class AnnotationDrivers {
    public static final LockImplementation LOCK =
            createImplementation("Redlock annotation", context -> getOrderService(context)::runLocked);
    public static final LockImplementation TRANSACTIONAL = createImplementation(
            "Redlock annotation and transaction", context -> getOrderService(context)::insertLocked);
    public static final LockImplementation FENCED =
            createImplementation("Redlock fenced transaction", context -> getOrderService(context)::insertFenced);
    public static final LockImplementation API_AROUND_TRANSACTION =
            createImplementation("Redlock API around a transaction", context -> {
                LockClient client = context.getBean(LockClient.class);
                OrderService orders = getOrderService(context);
                return (id, body) -> {
                    try (Lease _ = client.lock(id).acquire(RedlockDrivers.WAIT_TIMEOUT)) {
                        orders.insertUnlocked(id, body);
                    }
                };
            });

    private AnnotationDrivers() {}

    /** Excludes the auto-configuration of lock4j, which is on the same class path. */
    @EnableAutoConfiguration(
            excludeName = {
                "com.baomidou.lock.spring.boot.autoconfigure.LockAutoConfiguration",
                "com.baomidou.lock.spring.boot.autoconfigure.RedissonLockAutoConfiguration"
            })
    static class Application {}

    /** The guarded service. Each transaction inserts one row. */
    public static class OrderService {
        private final JdbcTemplate jdbcTemplate;

        public OrderService(JdbcTemplate jdbcTemplate) {
            this.jdbcTemplate = jdbcTemplate;
            jdbcTemplate.execute("create table orders (id varchar(40))");
        }

        @DistributedLock(name = "order", key = "#id")
        public void runLocked(String id, Runnable body) {
            body.run();
        }

        @Transactional
        public void insertUnlocked(String id, Runnable body) {
            insertOrder(id, body);
        }

        @Transactional
        @DistributedLock(name = "order", key = "#id")
        public void insertLocked(String id, Runnable body) {
            insertOrder(id, body);
        }

        @Transactional
        @DistributedLock(name = "order", key = "#id", fenced = true)
        public void insertFenced(String id, Runnable body) {
            insertOrder(id, body);
        }

        private void insertOrder(String id, Runnable body) {
            jdbcTemplate.update("insert into orders values (?)", id);
            body.run();
        }
    }

    private static OrderService getOrderService(ConfigurableApplicationContext context) {
        return context.getBean(OrderService.class);
    }

    private static LockImplementation createImplementation(
            String name, Function<ConfigurableApplicationContext, BiConsumer<String, Runnable>> cycle) {
        return new LockImplementation(name, true, nodes -> {
            ConfigurableApplicationContext context = new SpringApplicationBuilder(Application.class, OrderService.class)
                    .bannerMode(Banner.Mode.OFF)
                    .run(
                            "--redlock.nodes=" + String.join(",", nodes),
                            "--redlock.skip-recovery-wait=true",
                            "--redlock.wait-time=" + RedlockDrivers.WAIT_TIMEOUT,
                            "--spring.sql.init.schema-locations=classpath:" + JdbcFence.SCHEMA);
            // Throws unless the annotated call acquired a lock and recorded its timer.
            getOrderService(context).runLocked("first", () -> {});
            context.getBean(MeterRegistry.class).get("redlock.acquire").timer();
            return new LockDriver(cycle.apply(context), context::close);
        });
    }
}
