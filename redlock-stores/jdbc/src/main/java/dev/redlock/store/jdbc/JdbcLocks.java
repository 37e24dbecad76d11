package dev.redlock.store.jdbc;

import dev.redlock.spi.StoreContext;
import dev.redlock.store.common.BlockingBackend;
import dev.redlock.store.common.StoreBuilder;
import java.time.Duration;
import java.util.Objects;
import javax.sql.DataSource;

/**
 * Builds a lock client on PostgreSQL, MySQL, MariaDB or H2. Its statements run on its own threads, so they never join a
 * caller's transaction. The table is in {@code dev/redlock/store/jdbc/schema.sql} on the class path.
 */
public final class JdbcLocks extends StoreBuilder<JdbcLocks> {
    private final DataSource dataSource;
    private boolean createTable;

    private JdbcLocks(DataSource dataSource) {
        super("jdbc");
        this.dataSource = Objects.requireNonNull(dataSource, "dataSource");
    }

    /**
     * The data source must lead to one primary, and is left open. For a HikariCP pool, the client opens up to eight
     * connections of its own with the same settings, so that locks keep working while the pool is full.
     */
    public static JdbcLocks builder(DataSource dataSource) {
        return new JdbcLocks(dataSource);
    }

    /** Whether to create the table if it is missing. By default a missing table is refused. */
    public JdbcLocks createTable(boolean createTable) {
        this.createTable = createTable;
        return this;
    }

    @Override
    protected BlockingBackend connect(StoreContext context, Duration lease) {
        return new SqlBackend(context, dataSource, lease, createTable);
    }

    @Override
    protected JdbcLocks self() {
        return this;
    }
}
