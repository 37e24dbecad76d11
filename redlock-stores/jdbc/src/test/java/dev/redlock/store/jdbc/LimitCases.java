package dev.redlock.store.jdbc;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.store.common.HashedClaimRequest;
import dev.redlock.store.jdbc.ClaimTable.RowSet;
import dev.redlock.store.jdbc.ClaimTable.RowValues;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The largest requests fit the databases' limits on bind parameters, packet size and column width. */
interface LimitCases extends SchemaSource {
    int MAX_KEY_COUNT = 1000;
    int MAX_KEY_BYTES = 1024;

    @Test
    default void theLargestLockIsAcquiredReservedRenewedAndPurged() {
        TestSchema schema = createSchema().migrate();
        List<String> keys = IntStream.rangeClosed(0, MAX_KEY_COUNT)
                .mapToObj(index -> ("%0" + MAX_KEY_BYTES + "d").formatted(index))
                .toList();
        try (LockClient client = schema.createBuilder().build()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> client.lock(keys))
                    .withMessageMatching("(?s).*1,?000.*");
            try (Lease lease = client.lock(keys.subList(0, MAX_KEY_COUNT))
                    .holdAtLeast(Duration.ofMillis(1))
                    .acquire(TIMEOUT)) {
                awaitCondition()
                        .until(() -> schema.countRows("expires_at > written_at + lease_length") == MAX_KEY_COUNT);
                assertThat(lease.isValid()).isTrue();
            }
            awaitCondition().until(() -> schema.countRows("TRUE") == 0);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {300, 301})
    default void aProcessNameIsTruncatedToItsColumn(int length) throws SQLException {
        DataSource dataSource =
                new DriverManagerDataSource(createSchema().migrate().userUrl());
        StatementExecutor executor = new StatementExecutor(LockDataSource.create(dataSource, 1, TIMEOUT), TIMEOUT);
        ClaimTable table = new ClaimTable(executor, TIMEOUT, "p".repeat(length), () -> 1);
        HashedClaimRequest request = new HashedClaimRequest("c".repeat(64), List.of("k".repeat(64)), false, true, 0);

        table.insert(new RowSet(request, Integer.MAX_VALUE, request.keys()), RowValues.WAITING);

        assertThat(table.read(request.keys())).extracting(ClaimRow::processName).containsExactly("p".repeat(300));
    }
}
