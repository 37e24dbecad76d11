package dev.redlock.sample.report;

import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.OnBusy;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Scheduled on every instance, and run by one. {@code holdAtLeast} also skips a trigger that fires late. */
@Component
public class NightlyReport {
    private final JdbcClient jdbc;

    NightlyReport(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @Scheduled(cron = "${shop.report-cron}")
    @DistributedLock(name = "nightly", waitTime = "0s", onBusy = OnBusy.SKIP, holdAtLeast = "1m", holdAtMost = "2h")
    public void writeReport() {
        jdbc.sql("insert into report (sales) select count(*) from sale").update();
    }
}
