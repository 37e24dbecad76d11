package dev.redlock.store.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Objects;

/** Checks that the claim table is usable, and creates it only if it is not, so that an existing one needs no DDL. */
final class SchemaInitializer {
    /** They match no row, and need each privilege that the store uses. */
    private static final List<String> PROBES = List.of(
            "UPDATE %s SET last_token = 0 WHERE key_hash = ''",
            "DELETE FROM %s WHERE key_hash = ''", "INSERT INTO %1$s SELECT * FROM %1$s WHERE key_hash = ''");

    private static final String H2_ACCESS_DENIED = "90096";

    private final StatementExecutor executor;
    private final boolean createTable;

    SchemaInitializer(StatementExecutor executor, boolean createTable) {
        this.executor = executor;
        this.createTable = createTable;
    }

    /**
     * Returns once the table is usable.
     *
     * @throws SQLException if the database is down
     * @throws IllegalArgumentException if the table, a privilege or the login is the cause
     */
    void initialize() throws SQLException {
        try {
            probe();
        } catch (SQLException e) {
            if (!createTable || !isMissingOrDenied(e)) {
                throw diagnose(e);
            }
            createAndProbe();
        }
    }

    private void createAndProbe() throws SQLException {
        try {
            executor.update(readSchema(), List.of());
        } catch (SQLException creationFailure) {
            // PostgreSQL reports a concurrent creation in class 23 or 42, although the table exists then.
            if (!isMissingOrDenied(creationFailure) && !StatementExecutor.hasState(creationFailure, "23")) {
                throw creationFailure;
            }
        }
        try {
            probe();
        } catch (SQLException e) {
            throw diagnose(e);
        }
    }

    private void probe() throws SQLException {
        for (String probe : PROBES) {
            executor.update(probe.formatted(ClaimTable.NAME), List.of());
        }
    }

    /** Returns the failure if it is an outage, and throws if it is a wrong setting. */
    private SQLException diagnose(SQLException failure) {
        if (StatementExecutor.hasState(failure, "28")) {
            throw new IllegalArgumentException("The database rejected the data source's login.", failure);
        }
        if (isMissingOrDenied(failure)) {
            throw new IllegalArgumentException(
                    "The table " + ClaimTable.NAME + " is missing, or the user lacks one of SELECT, INSERT, UPDATE and"
                            + " DELETE on it. Run dev/redlock/store/jdbc/schema.sql from this library's jar, or set"
                            + " createTable (redlock.jdbc.create-table) for a user that may create tables. It is "
                            + createTable + ".",
                    failure);
        }
        return failure;
    }

    /** MySQL also uses class 42 for a connection limit, which a pool reports as transient. */
    private static boolean isMissingOrDenied(SQLException failure) {
        return !(failure instanceof SQLTransientException)
                && (StatementExecutor.hasState(failure, "42") || StatementExecutor.hasState(failure, H2_ACCESS_DENIED));
    }

    private static String readSchema() {
        try (InputStream schema = Objects.requireNonNull(SchemaInitializer.class.getResourceAsStream("schema.sql"))) {
            return new String(schema.readAllBytes(), UTF_8)
                    .replaceAll("--.*", "")
                    .strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
