package dev.redlock.testbed;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Clients of version 0.1.0, for tests of rolling deploys and of stored data. They use that version's defaults, except
 * for the lease. Their exceptions are that version's classes, so match them by name or message.
 */
public final class ReleasedVersion {
    private static final Map<Class<?>, String> RELEASED_TYPES = Map.of(
            Client.class, "dev.redlock.LockClient",
            Lock.class, "dev.redlock.NamedLock",
            Lease.class, "dev.redlock.Lease");

    private ReleasedVersion() {}

    /** Part of that version's {@code LockClient}. */
    public interface Client extends AutoCloseable {
        Lock lock(String key);

        Lock lock(Collection<String> keys);

        @Override
        void close();
    }

    /** Part of that version's {@code NamedLock}. */
    public interface Lock {
        Lease acquire(Duration wait);

        Optional<Lease> tryAcquire();

        Lock fair();

        Lock shared();

        Lock holdAtLeast(Duration time);
    }

    /** Part of that version's {@code Lease}. */
    public interface Lease extends AutoCloseable {
        long fencingToken();

        boolean isValid();

        @Override
        void close();
    }

    public static Client connectToRedis(List<String> nodes, Duration lease) {
        Class<?> entryPoint = ReleasedClassLoader.loadClass("redlock-core", "dev.redlock.Redlock");
        return buildClient(entryPoint, "nodes", List.class, nodes, lease);
    }

    public static Client connectToZooKeeper(String connectString, Duration lease) {
        Class<?> entryPoint = loadStoreClass("zookeeper", "ZooKeeperLocks");
        return buildClient(entryPoint, "connectString", String.class, connectString, lease);
    }

    public static Client connectToEtcd(List<String> endpoints, Duration lease) {
        return buildClient(loadStoreClass("etcd", "EtcdLocks"), "endpoints", List.class, endpoints, lease);
    }

    /** Creates that version's table if it is missing. The client is ready only if the user may run DDL. */
    public static Client connectToDatabase(DataSource dataSource, Duration lease) {
        Object builder = invoke(loadStoreClass("jdbc", "JdbcLocks"), null, "builder", DataSource.class, dataSource);
        return buildClient(invoke(builder.getClass(), builder, "createTable", boolean.class, true), lease);
    }

    private static Class<?> loadStoreClass(String store, String simpleName) {
        return ReleasedClassLoader.loadClass(
                "redlock-stores/" + store, "dev.redlock.store." + store + "." + simpleName);
    }

    private static Client buildClient(Class<?> entryPoint, String setter, Class<?> type, Object value, Duration lease) {
        Object builder = Objects.requireNonNull(invoke(entryPoint, null, "builder", new Class<?>[0], null));
        return buildClient(invoke(builder.getClass(), builder, setter, type, value), lease);
    }

    private static Client buildClient(Object builder, Duration lease) {
        invoke(builder.getClass(), builder, "lease", Duration.class, lease);
        Object client = invoke(builder.getClass(), builder, "build", new Class<?>[0], null);
        return adapt(Client.class, Objects.requireNonNull(client));
    }

    /** Forwards each method of the facade to the released method with the same signature. */
    private static <T> T adapt(Class<T> facade, Object target) {
        return facade.cast(Proxy.newProxyInstance(
                facade.getClassLoader(), new Class<?>[] {facade}, (_, method, arguments) -> {
                    Class<?> owner = method.getDeclaringClass() == Object.class
                            ? Object.class
                            : target.getClass().getClassLoader().loadClass(RELEASED_TYPES.get(facade));
                    return adaptResult(
                            method, invoke(owner, target, method.getName(), method.getParameterTypes(), arguments));
                }));
    }

    private static @Nullable Object adaptResult(Method method, @Nullable Object result) {
        if (result instanceof Optional<?> optionalLease) {
            return optionalLease.map(lease -> adapt(Lease.class, lease));
        }
        return result != null && RELEASED_TYPES.containsKey(method.getReturnType())
                ? adapt(method.getReturnType(), result)
                : result;
    }

    private static Object invoke(Class<?> owner, @Nullable Object target, String name, Class<?> type, Object value) {
        return Objects.requireNonNull(invoke(owner, target, name, new Class<?>[] {type}, new Object[] {value}));
    }

    private static @Nullable Object invoke(
            Class<?> owner, @Nullable Object target, String name, Class<?>[] types, Object @Nullable [] arguments) {
        try {
            return owner.getMethod(name, types).invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot call " + owner.getName() + "." + name, e);
        }
    }
}
