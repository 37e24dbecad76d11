package dev.redlock.spring.internal.invocation;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Detects a REPEATABLE READ snapshot on MySQL and MariaDB, where writing back a value read from it loses an update. */
final class MySqlSnapshots {
    private static final Set<String> PRODUCT_NAMES = Set.of("MySQL", "MariaDB");

    /** Fails once the transaction has accessed a table, and otherwise changes nothing. It needs no privilege. */
    private static final String PROBE = "set transaction isolation level repeatable read";

    private static final String ACTIVE_TRANSACTION_SQL_STATE = "25001";

    private MySqlSnapshots() {}

    /** Whether a connection of the current thread's transactions may have a snapshot already. */
    static boolean isSnapshotPossible() {
        return TransactionSynchronizationManager.getResourceMap().values().stream()
                .anyMatch(resource -> resource instanceof ConnectionHolder holder
                        && holder.getConnectionHandle() != null
                        && isSnapshotPossible(holder.getConnection()));
    }

    private static boolean isSnapshotPossible(Connection connection) {
        // A lazy proxy has no other way to report that it is unused. Any JDBC call would fetch, and route, its target.
        if (connection.toString().startsWith("Lazy Connection proxy")) {
            return false;
        }
        try {
            if (PRODUCT_NAMES.contains(connection.getMetaData().getDatabaseProductName())
                    && !connection.getAutoCommit()
                    && connection.getTransactionIsolation() == Connection.TRANSACTION_REPEATABLE_READ) {
                try (Statement statement = connection.createStatement()) {
                    statement.execute(PROBE);
                }
            }
            return false;
        } catch (SQLException e) {
            if (ACTIVE_TRANSACTION_SQL_STATE.equals(e.getSQLState())) {
                return true;
            }
            throw new UncategorizedSQLException("Checking for an existing snapshot", PROBE, e);
        }
    }
}
