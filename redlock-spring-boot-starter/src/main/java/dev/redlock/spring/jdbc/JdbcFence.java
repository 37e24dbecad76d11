package dev.redlock.spring.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.LockLostException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.sql.DataSource;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Keeps each key's highest fencing token in the guarded database, and refuses transactions with a lower one. It
 * works on PostgreSQL, MySQL, MariaDB and H2, and needs the tables in {@link #SCHEMA}.
 */
public class JdbcFence {
    /** The class path resource that creates the tables. It may be run more than once. */
    public static final String SCHEMA = "dev/redlock/spring/jdbc/fence-schema-v1.sql";

    private static final String SELECT_FLOOR = "select token_floor from redlock_fence_floor where schema_version = 1";
    private static final int PRUNE_BATCH_SIZE = 500;

    private final DataSource dataSource;
    private final JdbcTemplate template;
    private final JdbcClient jdbc;

    public JdbcFence(DataSource dataSource) {
        // Transaction managers bind their connection to the data source behind such a proxy.
        this.dataSource = dataSource instanceof TransactionAwareDataSourceProxy proxy
                ? Objects.requireNonNull(proxy.getTargetDataSource())
                : dataSource;
        template = new JdbcTemplate(this.dataSource);
        jdbc = JdbcClient.create(template);
    }

    /**
     * Records the token in the current transaction, and keeps other holders of the key waiting until that ends. Call it
     * before reading what the lock guards. After any exception from the database or the fence, the transaction cannot
     * commit.
     *
     * @param key the lock's key, without {@code redlock.key-prefix}
     * @throws LockLostException if a higher token has been recorded for {@code key}
     * @throws IllegalStateException if no transaction is open on this fence's data source
     */
    public void check(String key, long token) {
        if (token <= 0) {
            throw new IllegalArgumentException("token must be positive, but is " + token);
        }
        String hash = hashKey(key);
        FenceSynchronization check = FenceSynchronization.register(this, hash, getTransactionalConnection());
        try {
            long highest = recordToken(hash, token);
            if (highest > token) {
                throw new LockLostException("The database refused fencing token " + token + ", since it has seen "
                        + highest + ". This lease has ended, and someone else has held the lock since.");
            }
        } catch (RuntimeException e) {
            RuntimeException failure = e instanceof BadSqlGrammarException ? createSchemaException(e) : e;
            check.markFailed(failure);
            throw failure;
        }
    }

    /**
     * Deletes the rows of keys that have not been checked for this long, and returns their number. From then on, a key
     * without a row needs a token at least as high as any deleted one. So no age lets a stale token through, but an age
     * shorter than the longest hold can refuse a valid one.
     *
     * @throws IllegalStateException inside a transaction, since it commits as it goes
     */
    public long prune(Duration idleFor) {
        if (idleFor.isNegative()) {
            throw new IllegalArgumentException("idleFor must not be negative, but is " + idleFor);
        }
        if (TransactionSynchronizationManager.isActualTransactionActive()) {
            throw new IllegalStateException("JdbcFence.prune commits as it goes. Call it outside any transaction.");
        }
        long cutoffMillis = System.currentTimeMillis() - idleFor.toMillis();
        TransactionTemplate transaction = new TransactionTemplate(new DataSourceTransactionManager(dataSource));
        // Committed before any row is deleted, so that a check that finds no row reads the raised floor.
        long floor = Objects.requireNonNull(transaction.execute(status -> raiseFloor(cutoffMillis)));
        long deletedCount = 0;
        String lastHash = "";
        while (true) {
            List<String> batch = template.queryForList(
                    "select key_hash from redlock_fence where key_hash > ? and checked_at <= ? order by key_hash limit "
                            + PRUNE_BATCH_SIZE,
                    String.class,
                    lastHash,
                    cutoffMillis);
            if (batch.isEmpty()) {
                return deletedCount;
            }
            deletedCount += Objects.requireNonNull(transaction.execute(status -> jdbc.sql(
                            "delete from redlock_fence where key_hash in (:batch) and token <= :floor and checked_at <= :cutoff")
                    .params(Map.of("batch", batch, "floor", floor, "cutoff", cutoffMillis))
                    .update()));
            lastHash = batch.getLast();
        }
    }

    /** Returns the highest token that the key may have had, counting this one. */
    private long recordToken(String hash, long token) {
        Dialect dialect = queryConnection(Dialect::of);
        jdbc.sql(dialect.upsertSql)
                .params(Map.of("hash", hash, "token", token, "now", System.currentTimeMillis()))
                .update();
        FenceRow row = jdbc.sql("select token, checks from redlock_fence where key_hash = ?")
                .param(hash)
                .query((result, index) -> new FenceRow(result.getLong(1), result.getLong(2)))
                .single();
        if (row.checks() > 1) {
            return row.token();
        }
        // The row is new, or was pruned. A snapshot from before that pruning would show too low a floor.
        boolean snapshot = queryConnection(Connection::getTransactionIsolation) > Connection.TRANSACTION_READ_COMMITTED;
        return Math.max(token, readFloor(snapshot ? dialect.lockingReadClause : ""));
    }

    private long raiseFloor(long cutoffMillis) {
        long highest = jdbc.sql("select coalesce(max(token), 0) from redlock_fence where checked_at <= ?")
                .param(cutoffMillis)
                .query(Long.class)
                .single();
        if (highest > readFloor("")) {
            template.update(
                    "update redlock_fence_floor set token_floor = greatest(token_floor, ?) where schema_version = 1",
                    highest);
        }
        return highest;
    }

    private long readFloor(String lockingClause) {
        return jdbc.sql(SELECT_FLOOR + lockingClause)
                .query(Long.class)
                .optional()
                .orElseThrow(() -> new IllegalStateException("redlock_fence_floor has no row for schema version 1. Run "
                        + SCHEMA + " from the class path."));
    }

    private Object getTransactionalConnection() {
        Object holder = TransactionSynchronizationManager.getResource(dataSource);
        if (holder == null
                || !TransactionSynchronizationManager.isActualTransactionActive()
                || queryConnection(Connection::getAutoCommit)) {
            throw new IllegalStateException(
                    "A fence only guards the transaction that checks it, and none is open on its"
                            + " DataSource. Add @Transactional, with the transaction manager of that DataSource.");
        }
        return holder;
    }

    private <T> T queryConnection(ConnectionCallback<T> query) {
        return Objects.requireNonNull(template.execute(query));
    }

    private static IllegalStateException createSchemaException(RuntimeException cause) {
        return new IllegalStateException(
                "The fence's tables are missing or unusable. Run " + SCHEMA + " from the class path.", cause);
    }

    /** A key may be longer than an index allows, and a collation may treat two keys as equal. */
    private static String hashKey(String key) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private record FenceRow(long token, long checks) {}
}
