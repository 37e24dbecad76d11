package dev.redlock.spring;

import static dev.redlock.spring.Database.H2;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.spring.jdbc.JdbcFence;
import java.time.Duration;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

/** Runs the examples that the manual quotes. */
class ManualExamplesTest {

    @Test
    void theExamplesDoWhatTheManualSays() {
        H2.reset(10);
        try (TestApp app = TestApp.of(Infrastructure.class, Examples.class)) {
            Examples examples = app.getBean(Examples.class);
            examples.sell(1);
            examples.restock(1, 5);
            assertThat(H2.readUnits()).isEqualTo(14);
            assertThat(examples.token(1).block()).isPositive();

            H2.getJdbc().update("update redlock_fence set checked_at = 0");
            examples.pruneFence();
            assertThat(H2.getJdbc().queryForList("select * from redlock_fence")).isEmpty();
            assertThat(app.isFree("prune-fence")).isFalse();
        }
    }

    @EnableTransactionManagement
    static class Infrastructure {
        @Bean(destroyMethod = "")
        DataSource dataSource() {
            return H2.getDataSource();
        }

        @Bean
        DataSourceTransactionManager transactionManager() {
            return new DataSourceTransactionManager(H2.getDataSource());
        }
    }

    static class Examples {
        private final JdbcTemplate jdbc = H2.getJdbc();
        private final JdbcFence fence;

        Examples(JdbcFence fence) {
            this.fence = fence;
        }

        @Transactional
        @DistributedLock(name = "stock", key = "#id")
        public void sell(long id) {
            int units = jdbc.queryForObject("select units from stock where id = ?", Integer.class, id);
            jdbc.update("update stock set units = ? where id = ?", units - 1, id);
        }

        @Transactional
        @DistributedLock(name = "stock", key = "#id", fenced = true)
        public void restock(long id, int delivered) {
            int units = jdbc.queryForObject("select units from stock where id = ?", Integer.class, id);
            jdbc.update("update stock set units = ? where id = ?", units + delivered, id);
        }

        @DistributedLock(name = "order", key = "#id")
        public Mono<Long> token(long id) {
            return Mono.deferContextual(
                    context -> Mono.just(context.get(Lease.class).fencingToken()));
        }

        @Scheduled(cron = "0 0 3 * * *")
        @DistributedLock(
                name = "prune-fence",
                waitTime = "0s",
                onBusy = OnBusy.SKIP,
                holdAtLeast = "1m",
                holdAtMost = "2h")
        public void pruneFence() {
            fence.prune(Duration.ofDays(7));
        }
    }
}
