package dev.redlock.spring.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

/** The SQL that differs between databases. */
enum Dialect {
    POSTGRESQL("""
            insert into redlock_fence as f (key_hash, token, checks, checked_at) values (:hash, :token, 1, :now)
            on conflict (key_hash) do update
            set token = greatest(f.token, :token), checks = f.checks + 1, checked_at = :now""", " for share"),
    MYSQL("""
            insert into redlock_fence (key_hash, token, checks, checked_at) values (:hash, :token, 1, :now)
            on duplicate key update token = greatest(token, :token), checks = checks + 1, checked_at = :now""", " lock in share mode"),
    H2("""
            merge into redlock_fence f using (values (1)) on f.key_hash = :hash
            when matched then update set token = greatest(f.token, :token), checks = f.checks + 1, checked_at = :now
            when not matched then insert (key_hash, token, checks, checked_at) values (:hash, :token, 1, :now)""", " for update");

    /** Locks the key's row and raises its token. It always changes the row, so that even an old snapshot sees it. */
    final String upsertSql;

    /** Makes a query see the latest commit, or fail, instead of reading from the transaction's snapshot. */
    final String lockingReadClause;

    Dialect(String upsertSql, String lockingReadClause) {
        this.upsertSql = upsertSql;
        this.lockingReadClause = lockingReadClause;
    }

    static Dialect of(Connection connection) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        return switch (product) {
            case "PostgreSQL" -> POSTGRESQL;
            case "MySQL", "MariaDB" -> MYSQL;
            case "H2" -> H2;
            default ->
                throw new IllegalStateException("JdbcFence supports PostgreSQL, MySQL, MariaDB and H2, but not "
                        + product + ". Keep the token in a column of the guarded table instead.");
        };
    }
}
