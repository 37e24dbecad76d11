package dev.redlock.sample.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.LockUnavailableException;
import dev.redlock.sample.ShopTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class NightlyReportTest extends ShopTest {
    @Autowired
    NightlyReport report;

    @Test
    void aLateTriggerDoesNotRunTheJobAgain() {
        report.writeReport();
        report.writeReport();

        assertThat(queryInt("select count(*) from report")).isOne();
    }

    @Test
    void anOutageThrowsInsteadOfSkipping() {
        locks.outage();

        assertThatThrownBy(report::writeReport).isInstanceOf(LockUnavailableException.class);
    }
}
