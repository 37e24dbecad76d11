package dev.redlock.benchmarks.drivers;

import com.baomidou.lock.annotation.Lock4j;
import com.baomidou.lock.executor.RedissonLockExecutor;
import com.baomidou.lock.spring.boot.autoconfigure.LockAutoConfiguration;
import org.redisson.api.RedissonClient;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** lock4j's annotation with a SpEL key, on Redisson. */
public class Lock4jDrivers {
    public static final LockImplementation LOCK = new LockImplementation("lock4j on Redisson", false, nodes -> {
        RedissonClient redisson = RedissonDrivers.connect(nodes.getFirst());
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.registerBean(RedissonLockExecutor.class, () -> new RedissonLockExecutor(redisson));
        context.register(AopAutoConfiguration.class, LockAutoConfiguration.class, Lock4jDrivers.class);
        context.refresh();
        return new LockDriver(context.getBean(Lock4jDrivers.class)::runLocked, () -> {
            context.close();
            RedissonDrivers.shutdown(redisson);
        });
    });

    @Lock4j(name = "order", keys = "#id", acquireTimeout = 60_000)
    public void runLocked(String id, Runnable body) {
        body.run();
    }
}
