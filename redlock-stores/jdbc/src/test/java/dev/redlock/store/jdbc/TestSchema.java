package dev.redlock.store.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** A schema, with the URLs of its owner and of an application user that may not run DDL. */
record TestSchema(String userName, String ownerUrl, String userUrl, JdbcTemplate ownerConnection) {
    static final String DML_PRIVILEGES = "SELECT, INSERT, UPDATE, DELETE";

    /** Tests poll the table, so the owner keeps one connection, which ends with the server. */
    TestSchema(String userName, String ownerUrl, String userUrl) {
        this(userName, ownerUrl, userUrl, new JdbcTemplate(new SingleConnectionDataSource(ownerUrl, true)));
    }

    static void execute(String url, String... statements) {
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        for (String statement : statements) {
            jdbc.execute(statement);
        }
    }

    /** Returns a pool that has not started. A lock client only copies its settings, so it needs no closing then. */
    static HikariDataSource createPool(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        return pool;
    }

    /** Applies the shipped schema as the owner, and grants the user access to the table. */
    TestSchema migrate() {
        return migrate(DML_PRIVILEGES);
    }

    TestSchema migrate(String privileges) {
        new ResourceDatabasePopulator(new ClassPathResource("dev/redlock/store/jdbc/schema.sql"))
                .execute(ownerConnection.getDataSource());
        grant(privileges);
        return this;
    }

    void grant(String privileges) {
        ownerConnection.execute("GRANT " + privileges + " ON redlock_claim_v1 TO " + userName);
    }

    /** Returns a builder with the default settings, for the application user. */
    JdbcLocks createBuilder() {
        return JdbcLocks.builder(createPool(userUrl));
    }

    /** Counts the rows that meet the condition, apart from the token floor. */
    long countRows(String condition) {
        return ownerConnection.queryForObject(
                "SELECT COUNT(*) FROM redlock_claim_v1 WHERE key_hash <> 'floor' AND " + condition, Long.class);
    }

    /** Shifts every stored time, with the same effect as a step of the database's and all clients' wall clocks. */
    void stepAllClocks(Duration step) {
        String shift = "%1$s = CASE WHEN %1$s = 0 THEN 0 ELSE %1$s - (" + TimeUnit.MICROSECONDS.convert(step) + ") END";
        ownerConnection.execute("UPDATE redlock_claim_v1 SET "
                + String.join(
                        ", ",
                        shift.formatted("written_at"),
                        shift.formatted("expires_at"),
                        shift.formatted("keep_until"),
                        shift.formatted("holder_clock")));
    }
}
