package dev.redlock.benchmarks.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import dev.redlock.LockClient;
import dev.redlock.store.etcd.EtcdLocks;
import dev.redlock.store.jdbc.JdbcLocks;
import dev.redlock.store.zookeeper.ZooKeeperLocks;
import dev.redlock.testbed.EtcdServer;
import dev.redlock.testbed.PostgresServer;
import dev.redlock.testbed.ZooKeeperServer;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.RetryOneTime;
import org.springframework.core.io.ClassPathResource;
import org.springframework.integration.jdbc.lock.DefaultLockRepository;
import org.springframework.integration.jdbc.lock.JdbcLockRegistry;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** Redlock on ZooKeeper, etcd and PostgreSQL, and the most common lock library for each. */
public final class StoreDrivers {
    public static final LockImplementation ZOOKEEPER = createRedlockImplementation(
            "ZooKeeper",
            StoreDrivers::startZooKeeper,
            nodes -> ZooKeeperLocks.builder()
                    .connectString(String.join(",", nodes))
                    .build());
    public static final LockImplementation ETCD = createRedlockImplementation(
            "etcd",
            StoreDrivers::startEtcd,
            nodes -> EtcdLocks.builder().endpoints(nodes).build());
    public static final LockImplementation JDBC = createRedlockImplementation(
            "PostgreSQL",
            _ -> ServerGroup.of(PostgresServer.start()),
            urls -> JdbcLocks.builder(createPool(urls)).createTable(true).build());

    public static final LockImplementation CURATOR = new LockImplementation(
            "Curator's mutex", false, StoreDrivers::startZooKeeper, StoreDrivers::connectCurator);
    public static final LockImplementation JETCD =
            new LockImplementation("jetcd's lock", false, StoreDrivers::startEtcd, StoreDrivers::connectJetcd);
    public static final LockImplementation REGISTRY = new LockImplementation(
            "Spring Integration, JDBC", false, _ -> startPostgresForRegistry(), StoreDrivers::connectRegistry);

    private StoreDrivers() {}

    private static LockImplementation createRedlockImplementation(
            String store, IntFunction<ServerGroup> servers, Function<List<String>, LockClient> connect) {
        return new LockImplementation(
                "Redlock on " + store,
                true,
                servers,
                nodes -> RedlockDrivers.createDriver(
                        connect.apply(nodes), (client, key) -> client.lock(key).acquire(RedlockDrivers.WAIT_TIMEOUT)));
    }

    private static ServerGroup startZooKeeper(int nodeCount) {
        return ServerGroup.of(ZooKeeperServer.startCluster(nodeCount, "-Xmx1g"));
    }

    private static ServerGroup startEtcd(int nodeCount) {
        return ServerGroup.of(EtcdServer.startCluster(nodeCount));
    }

    private static LockDriver connectCurator(List<String> nodes) {
        CuratorFramework curator = CuratorFrameworkFactory.newClient(String.join(",", nodes), new RetryOneTime(100));
        curator.start();
        return new LockDriver(
                (key, body) -> {
                    try (var _ = new org.apache.curator.framework.recipes.locks.Locker(
                            new InterProcessMutex(curator, "/lock/" + key))) {
                        body.run();
                    } catch (Exception e) {
                        throw new IllegalStateException(e);
                    }
                },
                curator::close);
    }

    private static LockDriver connectJetcd(List<String> nodes) {
        Client client = Client.builder()
                .endpoints(nodes.stream().map(node -> "http://" + node).toArray(String[]::new))
                .build();
        // Holders that share a lease would share the lock.
        ThreadLocal<Long> lease = ThreadLocal.withInitial(
                () -> client.getLeaseClient().grant(3600).join().getID());
        return new LockDriver(
                (key, body) -> {
                    ByteSequence ownershipKey = client.getLockClient()
                            .lock(ByteSequence.from(key, UTF_8), lease.get())
                            .join()
                            .getKey();
                    try {
                        body.run();
                    } finally {
                        client.getLockClient().unlock(ownershipKey).join();
                    }
                },
                client::close);
    }

    private static ServerGroup startPostgresForRegistry() {
        PostgresServer server = PostgresServer.start();
        new ResourceDatabasePopulator(
                        new ClassPathResource("org/springframework/integration/jdbc/schema-postgresql.sql"))
                .execute(new DriverManagerDataSource(server.getJdbcUrl()));
        return ServerGroup.of(server);
    }

    private static LockDriver connectRegistry(List<String> urls) {
        HikariDataSource pool = createPool(urls);
        DefaultLockRepository repository = new DefaultLockRepository(pool);
        repository.setTransactionManager(new DataSourceTransactionManager(pool));
        repository.afterPropertiesSet();
        repository.afterSingletonsInstantiated();
        return LockDriver.of(new JdbcLockRegistry(repository)::obtain, pool::close);
    }

    /** Creates a pool that connects on first use. */
    private static HikariDataSource createPool(List<String> urls) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(urls.getFirst());
        return pool;
    }
}
