package dev.redlock.store.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Runs single statements, each its own transaction on a connection borrowed for it alone. So a frozen client holds no
 * row lock, and none ever waits for a connection while it has one. In the SQL, {@code :now} is the database's clock.
 */
final class StatementExecutor {
    private static final int MAX_ATTEMPTS = 5;
    private static final String STANDARD_NOW = "CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000000 AS BIGINT)";
    private static final String MYSQL_NOW = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6))";

    private final LockDataSource dataSource;
    private final int timeoutMillis;

    /** Reads one row. */
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private interface Execution<T> {
        T run(PreparedStatement statement) throws SQLException;
    }

    StatementExecutor(LockDataSource dataSource, Duration timeout) {
        this.dataSource = dataSource;
        this.timeoutMillis = (int) timeout.toMillis();
    }

    int update(String sql, List<?> arguments) throws SQLException {
        return execute(sql, arguments, PreparedStatement::executeUpdate);
    }

    <T> List<T> query(String sql, List<?> arguments, RowReader<T> reader) throws SQLException {
        return execute(sql, arguments, statement -> {
            try (ResultSet rows = statement.executeQuery()) {
                List<T> result = new ArrayList<>();
                while (rows.next()) {
                    result.add(reader.read(rows));
                }
                return result;
            }
        });
    }

    private <T> T execute(String sql, List<?> arguments, Execution<T> execution) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try (Connection connection = dataSource.dataSource().getConnection()) {
                try {
                    return executeWithAutoCommit(connection, sql, arguments, execution);
                } catch (SQLNonTransientConnectionException e) {
                    // HikariCP does not know H2's codes for this, and never tests a connection that is in constant use.
                    dataSource.evictAction().accept(connection);
                    throw e;
                }
            } catch (SQLException e) {
                // Class 40: rolled back for a deadlock or a serialization failure, so it is safe to repeat.
                if (attempt == MAX_ATTEMPTS || !hasState(e, "40")) {
                    throw e;
                }
            }
        }
    }

    private <T> T executeWithAutoCommit(Connection connection, String sql, List<?> arguments, Execution<T> execution)
            throws SQLException {
        boolean autoCommit = connection.getAutoCommit();
        int networkTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, timeoutMillis);
        if (!autoCommit) { // Connector/J makes a round trip even if the mode is unchanged.
            connection.setAutoCommit(true);
        }
        try (PreparedStatement statement = connection.prepareStatement(adaptToDialect(sql, connection))) {
            for (int i = 0; i < arguments.size(); i++) {
                statement.setObject(i + 1, arguments.get(i));
            }
            return execution.run(statement);
        } finally {
            if (!connection.isClosed()) {
                if (!autoCommit) {
                    connection.setAutoCommit(false);
                }
                connection.setNetworkTimeout(Runnable::run, networkTimeout);
            }
        }
    }

    /** {@code :now} becomes microseconds since 1970 at the start of the statement, whatever the session's time zone. */
    private static String adaptToDialect(String sql, Connection connection) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        return switch (product) {
            // PostgreSQL caches a plan for each statement text. The full scan that it plans for an almost empty table
            // would stay until the next ANALYZE, however the table grows, so the text changes once per second.
            case "PostgreSQL" ->
                sql.replace(":now", STANDARD_NOW) + " /* " + TimeUnit.NANOSECONDS.toSeconds(System.nanoTime()) + " */";
            case "H2" -> sql.replace(":now", STANDARD_NOW);
            case "MySQL", "MariaDB" -> sql.replace(":now", MYSQL_NOW);
            default ->
                throw new IllegalArgumentException("Locks cannot be kept in " + product
                        + ". Use PostgreSQL, MySQL, MariaDB or H2, or another store.");
        };
    }

    static boolean hasState(SQLException failure, String prefix) {
        return failure.getSQLState() != null && failure.getSQLState().startsWith(prefix);
    }
}
