package dev.redlock.spring;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.internal.memory.InMemoryLockTable;
import dev.redlock.internal.memory.MemoryStore;
import dev.redlock.spi.LockClients;
import dev.redlock.spring.autoconfigure.DistributedLockAutoConfiguration;
import dev.redlock.spring.jdbc.JdbcFenceAutoConfiguration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** An application with the annotation, and a second client of its in-memory store that represents another process. */
public final class TestApp implements AutoCloseable {

    private final InMemoryLockTable table = new InMemoryLockTable();
    public final MemoryStore store = new MemoryStore(table, TIMEOUT);
    public final LockClient otherClient = LockClients.create(_ -> new MemoryStore(table, TIMEOUT));
    public final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    private Supplier<LockClient> client = () -> LockClients.create(_ -> store);

    public static TestApp of(Class<?>... beans) {
        return new TestApp().start(beans);
    }

    public TestApp client(Supplier<LockClient> replacement) {
        client = replacement;
        return this;
    }

    public TestApp properties(String... pairs) {
        TestPropertyValues.of(pairs).applyTo(context);
        return this;
    }

    public TestApp with(Consumer<AnnotationConfigApplicationContext> setUp) {
        setUp.accept(context);
        return this;
    }

    /** Starts with class-based proxies, as Boot does. */
    public TestApp start(Class<?>... beans) {
        AopConfigUtils.registerAutoProxyCreatorIfNecessary(context);
        AopConfigUtils.forceAutoProxyCreatorToUseClassProxying(context);
        return startWithInterfaceProxies(beans);
    }

    public TestApp startWithInterfaceProxies(Class<?>... beans) {
        context.registerBean("lockClient", LockClient.class, client, definition -> definition.setPrimary(true));
        context.register(beans);
        context.register(DistributedLockAutoConfiguration.class, JdbcFenceAutoConfiguration.class);
        try {
            context.refresh();
        } catch (RuntimeException e) {
            otherClient.close();
            throw e;
        }
        return this;
    }

    public <T> T getBean(Class<T> type) {
        return context.getBean(type);
    }

    /** The keys that the application holds now. */
    public List<String> getHeldKeys() {
        return getBean(LockClient.class).inspector().localLocks(100).stream()
                .filter(lock -> lock.leases() > 0)
                .flatMap(lock -> lock.keys().stream())
                .sorted()
                .toList();
    }

    /** Whether another client could acquire the key now. */
    public boolean isFree(String key) {
        Optional<Lease> lease = otherClient.lock(key).tryAcquire();
        lease.ifPresent(Lease::close);
        return lease.isPresent();
    }

    public Lease holdAsOther(String key) {
        return otherClient.lock(key).acquire(TIMEOUT);
    }

    public void awaitWaiters(int count) {
        awaitCondition()
                .until(() -> getBean(LockClient.class).inspector().counts().waiters() == count);
    }

    /** Revokes the key, and returns once its leases are invalid. It ignores and preserves the interrupt flag. */
    public void loseLease(String key) {
        table.revoke(key)
                .forEach(released -> released.orTimeout(30, TimeUnit.SECONDS).join());
    }

    /** Waits for this thread's interrupt, and leaves the flag set. */
    public static void awaitInterrupt() {
        try {
            Thread.sleep(TIMEOUT.toMillis());
            throw new AssertionError("The thread was not interrupted");
        } catch (InterruptedException expected) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        context.close();
        otherClient.close();
    }
}
