package dev.redlock.spring;

import com.zaxxer.hikari.HikariDataSource;
import dev.redlock.spring.jdbc.JdbcFence;
import dev.redlock.testbed.MariaDbServer;
import dev.redlock.testbed.MySqlServer;
import dev.redlock.testbed.PostgresServer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.util.function.SingletonSupplier;

/** Real databases with the fence's tables and a stock table. Each starts at its first use, and ends with the JVM. */
@SuppressWarnings("ImmutableEnumChecker")
public enum Database {
    POSTGRESQL(() -> PostgresServer.start().getJdbcUrl()),
    MARIADB(() -> MariaDbServer.start().getJdbcUrl()),
    MYSQL(() -> MySqlServer.start().getJdbcUrl()),
    H2(() -> "jdbc:h2:mem:fence;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=30000");

    private final SingletonSupplier<HikariDataSource> pool;

    Database(Supplier<String> url) {
        pool = SingletonSupplier.of(() -> {
            HikariDataSource source = new HikariDataSource();
            source.setJdbcUrl(url.get());
            source.setMinimumIdle(1);
            source.setMaximumPoolSize(12);
            createFenceTables(source);
            new JdbcTemplate(source).execute("create table stock (id int primary key, units int, fence bigint)");
            return source;
        });
    }

    public static void createFenceTables(DataSource source) {
        new ResourceDatabasePopulator(new ClassPathResource(JdbcFence.SCHEMA)).execute(source);
    }

    public DataSource getDataSource() {
        return pool.obtain();
    }

    public String getUrl() {
        return pool.obtain().getJdbcUrl();
    }

    public JdbcTemplate getJdbc() {
        return new JdbcTemplate(getDataSource());
    }

    /** Leaves an empty fence, and item 1 with this many units. */
    public void reset(int units) {
        getJdbc()
                .batchUpdate(
                        "delete from redlock_fence",
                        "update redlock_fence_floor set token_floor = 0",
                        "delete from stock",
                        "insert into stock values (1, " + units + ", 0)");
    }

    public int readUnits() {
        return getJdbc().queryForObject("select units from stock where id = 1", Integer.class);
    }
}
