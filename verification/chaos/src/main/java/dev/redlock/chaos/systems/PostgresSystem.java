package dev.redlock.chaos.systems;

import com.zaxxer.hikari.HikariDataSource;
import dev.redlock.LockClient;
import dev.redlock.store.jdbc.JdbcLocks;
import java.time.Duration;
import java.util.List;

/** The SQL store on one PostgreSQL server. */
final class PostgresSystem implements SystemUnderTest {

    @Override
    public Deployment deploy(int clientCount, Duration lease) {
        return new PostgresDeployment(clientCount, lease);
    }

    @Override
    public LockClient connect(List<String> addresses, Duration lease) {
        // The client only copies this pool's settings.
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(addresses.getFirst());
            return JdbcLocks.builder(pool).createTable(true).lease(lease).build();
        }
    }
}
