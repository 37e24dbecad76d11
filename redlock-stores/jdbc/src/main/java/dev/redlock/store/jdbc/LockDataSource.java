package dev.redlock.store.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import dev.redlock.spi.support.DaemonThreadFactory;
import java.sql.Connection;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Where the store's connections come from. */
record LockDataSource(DataSource dataSource, Consumer<Connection> evictAction, Runnable closeAction) {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);
    private static final long MIN_TIMEOUT_MILLIS = 250;

    /** These change neither the database nor the login. Any other wrapper, or a subclass, might. */
    private static final Set<String> TRANSPARENT_PROXIES = Set.of(
            "org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy",
            "org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy");

    /**
     * Opens a small pool beside a HikariCP pool, and uses any other data source as it is. Transactions that wait for a
     * lock can fill the application's pool, and would then starve the renewals and the release that they wait for.
     */
    static LockDataSource create(DataSource dataSource, int maxConnections, Duration timeout) {
        // By name, because Spring and HikariCP are optional.
        if (TRANSPARENT_PROXIES.contains(dataSource.getClass().getName())) {
            return create(
                    Objects.requireNonNull(((DelegatingDataSource) dataSource).getTargetDataSource()),
                    maxConnections,
                    timeout);
        }
        for (Class<?> type = dataSource.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().equals("com.zaxxer.hikari.HikariDataSource")) {
                return Hikari.copy(dataSource, maxConnections, Math.max(MIN_TIMEOUT_MILLIS, timeout.toMillis()));
            }
        }
        return new LockDataSource(dataSource, _ -> {}, () -> {});
    }

    /** A separate class, so that HikariCP is loaded only if it is present. */
    private static final class Hikari {
        static LockDataSource copy(DataSource dataSource, int maxConnections, long timeoutMillis) {
            HikariDataSource original = (HikariDataSource) dataSource;
            HikariConfig config = new HikariConfig();
            original.copyStateTo(config);
            config.setPoolName(null);
            config.setMetricsTrackerFactory(null);
            config.setMetricRegistry(null);
            config.setRegisterMbeans(false);
            config.setMaximumPoolSize(maxConnections);
            config.setMinimumIdle(0);
            config.setIdleTimeout(Duration.ofSeconds(30).toMillis());
            config.setConnectionTimeout(timeoutMillis);
            config.setValidationTimeout(Math.max(MIN_TIMEOUT_MILLIS, timeoutMillis / 4));
            config.setInitializationFailTimeout(-1);
            config.setAutoCommit(true);
            HikariDataSource pool = new HikariDataSource(config) {
                // Secrets managers replace the login of a running pool, or override one of these methods.
                @Override
                public Credentials getCredentials() {
                    return original.getCredentials();
                }

                @Override
                public String getUsername() {
                    return original.getUsername();
                }

                @Override
                public String getPassword() {
                    return original.getPassword();
                }
            };
            return new LockDataSource(pool, pool::evictConnection, () -> closeWithTimeout(pool));
        }

        /** During an outage, HikariCP's close waits until a connection attempt has timed out. */
        private static void closeWithTimeout(HikariDataSource pool) {
            Thread closer = new DaemonThreadFactory("jdbc-close").newThread(pool::close);
            closer.start();
            try {
                closer.join(CLOSE_TIMEOUT);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
