package dev.redlock.store.jdbc;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

class PostgresContractTest extends SqlStoreContract {
    PostgresContractTest() {
        super(DatabaseFixture::startPostgres);
    }

    @Test
    void aFullScanThatWasPlannedForAnEmptyTableIsNotKept() throws Exception {
        TestSchema schema = createSchema();
        TestSchema.execute(
                schema.ownerUrl(),
                "CREATE SEQUENCE scanned_rows",
                "CREATE TABLE item (id INT PRIMARY KEY, padding TEXT) WITH (autovacuum_enabled = false)",
                "INSERT INTO item VALUES (0)",
                // The lowest cost makes a full scan call it first, for every row.
                "CREATE FUNCTION count_row(INT) RETURNS BOOLEAN COST 0.001 LANGUAGE plpgsql"
                        + " AS 'BEGIN RETURN nextval(''scanned_rows'') > 0; END'",
                "VACUUM ANALYZE item");
        LockDataSource dataSource = LockDataSource.create(TestSchema.createPool(schema.ownerUrl()), 1, TIMEOUT);
        StatementExecutor executor = new StatementExecutor(dataSource, TIMEOUT);
        Callable<Long> countScannedRows = () -> {
            long before = queryNumber(executor, "SELECT nextval('scanned_rows') + ?");
            queryNumber(executor, "SELECT COUNT(*) FROM item WHERE id = ? AND count_row(id)");
            return queryNumber(executor, "SELECT currval('scanned_rows') + ?") - before;
        };
        try {
            // The driver and the server each switch to a cached plan after five executions.
            for (int i = 0; i < 20; i++) {
                assertThat(countScannedRows.call()).isOne();
            }
            TestSchema.execute(schema.ownerUrl(), "INSERT INTO item SELECT generate_series(1, 10000)");
            awaitCondition().until(() -> countScannedRows.call() == 1);
        } finally {
            dataSource.closeAction().run();
        }
    }

    private static long queryNumber(StatementExecutor executor, String sql) throws SQLException {
        return executor.query(sql, List.of(0), row -> row.getLong(1)).getFirst();
    }
}
