package dev.redlock.spring.jdbc;

import static dev.redlock.spring.Database.POSTGRESQL;
import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockLostException;
import dev.redlock.Redlock;
import dev.redlock.testbed.JvmCommand;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;

@Tag("once")
class FrozenHolderTest {

    @Test
    void theDatabaseAloneRefusesAJvmThatWasFrozenPastItsLease() throws IOException {
        POSTGRESQL.reset(10);
        try (RedisServer redis = RedisServer.start();
                LockClient locks = createClient(redis.getAddress());
                ServerProcess first = new ServerProcess("holder")) {
            first.start(JvmCommand.build(
                    List.of("-XX:TieredStopAtLevel=1"),
                    Holder.class,
                    List.of(redis.getAddress(), POSTGRESQL.getUrl())));
            first.awaitReady(() -> first.readLog().contains("holding"));
            first.freeze();

            try (Lease lease = locks.lock("stock:1").acquire(TIMEOUT)) {
                write(POSTGRESQL.getDataSource(), lease, 5);
            }
            Files.createFile(first.getDirectory().resolve("go"));
            first.thaw();

            awaitCondition().until(() -> !first.isAlive());
            assertThat(first.readLog()).contains("The database refused fencing token");
            assertThat(POSTGRESQL.readUnits()).isEqualTo(5);
        }
    }

    private static LockClient createClient(String node) {
        return Redlock.builder()
                .skipRecoveryWait(true)
                .nodes(node)
                .lease(Duration.ofSeconds(1))
                .build();
    }

    /** Never asks whether the lease is valid. */
    private static void write(DataSource dataSource, Lease lease, int units) {
        JdbcFence fence = new JdbcFence(dataSource);
        JdbcTemplate jdbc = new JdbcTemplate(dataSource);
        TransactionTemplate transaction = new TransactionTemplate(new DataSourceTransactionManager(dataSource));
        transaction.executeWithoutResult(status -> {
            fence.check("stock:1", lease.fencingToken());
            jdbc.update("update stock set units = ? where id = 1", units);
        });
    }

    static final class Holder {
        public static void main(String[] arguments) {
            try (LockClient locks = createClient(arguments[0]);
                    Lease lease = locks.lock("stock:1").acquire(TIMEOUT)) {
                System.out.println("holding");
                awaitCondition().until(() -> Files.exists(Path.of("go")));
                write(new DriverManagerDataSource(arguments[1]), lease, 9);
            } catch (LockLostException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
