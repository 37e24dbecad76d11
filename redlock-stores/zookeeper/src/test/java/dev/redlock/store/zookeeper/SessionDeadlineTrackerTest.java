package dev.redlock.store.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class SessionDeadlineTrackerTest {
    private static final Duration TIMEOUT = Duration.ofNanos(1000);

    private final SessionDeadlineTracker tracker = new SessionDeadlineTracker(0);

    @Test
    void aHeartbeatCountsOnceALaterOneFollowsItByAQuarterOfTheTimeout() {
        assertThat(tracker.recordHeartbeat(100, 110, TIMEOUT)).isEqualTo(989);
        assertThat(tracker.recordHeartbeat(359, 400, TIMEOUT)).isEqualTo(989);
        assertThat(tracker.recordHeartbeat(410, 420, TIMEOUT)).isEqualTo(100 + 989);
    }

    @Test
    void theFirstHeartbeatAfterAPauseExtendsNothingByItself() {
        tracker.recordHeartbeat(100, 110, TIMEOUT);
        assertThat(tracker.recordHeartbeat(1050, 1060, TIMEOUT)).isEqualTo(100 + 989);
    }
}
