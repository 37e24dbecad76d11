package dev.redlock.store.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.redlock.LockClient;
import dev.redlock.testbed.JvmCommand;
import dev.redlock.testbed.ServerProcess;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** HikariCP calls an overridden {@code getPassword()} only with a system property, so the scenario has its own JVM. */
@Execution(ExecutionMode.CONCURRENT)
class OverriddenPasswordTest {
    private static final String URL = "jdbc:h2:mem:rotation;DB_CLOSE_DELAY=-1";

    @Test
    void newConnectionsFollowASubclassThatOverridesThePassword() {
        List<String> jvmOptions =
                List.of("-XX:TieredStopAtLevel=1", "-Dcom.zaxxer.hikari.legacy.supportUserPassDataSourceOverride=true");
        try (ServerProcess process = new ServerProcess("application")) {
            process.run(JvmCommand.build(jvmOptions, Application.class, List.of()));
            assertThat(process.readLog()).contains("valid=true");
        }
    }

    static final class Application {
        private Application() {}

        static void main() {
            TestSchema.execute(URL, "CREATE USER rotated PASSWORD 'first' ADMIN");
            AtomicReference<String> password = new AtomicReference<>("first");
            HikariDataSource pool = new HikariDataSource() {
                @Override
                public String getPassword() {
                    return password.get();
                }
            };
            pool.setJdbcUrl(URL);
            pool.setUsername("rotated");
            pool.setPassword("first");
            try (LockClient client = JdbcLocks.builder(pool).createTable(true).build()) {
                password.set("second");
                TestSchema.execute(
                        URL,
                        "ALTER USER rotated SET PASSWORD 'second'",
                        "SELECT ABORT_SESSION(session_id) FROM information_schema.sessions"
                                + " WHERE session_id <> SESSION_ID()");
                System.out.println("valid="
                        + client.lock("key").acquire(Duration.ofSeconds(30)).isValid());
            }
        }
    }
}
