package dev.redlock.store.jdbc;

import static dev.redlock.store.jdbc.SqlUnderTest.LEASE;
import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.runInThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Start-up, for each state of the table and each set of privileges. */
interface SchemaCases extends SchemaSource {

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    default void aMigratedSchemaNeedsNoDdlPrivilege(boolean createTable) {
        TestSchema schema = createSchema().migrate();
        try (LockClient client = schema.createBuilder().createTable(createTable).build()) {
            assertThat(client.inspector().store().available()).isTrue();
            client.lock("key").acquire(TIMEOUT).close();
            awaitCondition().until(() -> schema.countRows("TRUE") == 0);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    default void aMissingTableThatIsNotCreatedFailsTheStart(boolean createTable) {
        assertThatIllegalArgumentException()
                .isThrownBy(createSchema().createBuilder().createTable(createTable)::build)
                .withMessageContainingAll("schema.sql", "redlock.jdbc.create-table");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT, UPDATE, DELETE", "SELECT, INSERT, DELETE", "SELECT, INSERT, UPDATE"})
    default void aMissingPrivilegeFailsTheStart(String privileges) {
        assertThatIllegalArgumentException()
                .isThrownBy(createSchema().migrate(privileges).createBuilder()::build)
                .withMessageContaining("SELECT, INSERT, UPDATE and DELETE");
    }

    @Test
    default void aRejectedLoginFailsTheStart() {
        TestSchema schema = createSchema().migrate();
        String url = schema.userUrl().replaceAll("(?i)user=" + schema.userName(), "user=unknown");
        assertThatIllegalArgumentException()
                .isThrownBy(JdbcLocks.builder(TestSchema.createPool(url)).lease(LEASE)::build)
                .withMessageContaining("login");
    }

    @Test
    default void clientsThatStartTogetherCreateTheTable() {
        TestSchema schema = createSchema();
        CyclicBarrier start = new CyclicBarrier(3);
        runInThreads(start.getParties(), thread -> {
            JdbcLocks builder =
                    JdbcLocks.builder(TestSchema.createPool(schema.ownerUrl())).createTable(true);
            start.await();
            try (LockClient client = builder.build()) {
                assertThat(client.lock("key" + thread).acquire(TIMEOUT)).matches(Lease::isValid);
            }
        });
    }
}
