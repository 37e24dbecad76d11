package dev.redlock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** With the default lease. */
class SlowLinkTest extends FaultTest {

    private LockClient connectWithRoundTrip(Duration roundTrip) {
        ClientNetwork network = fixture.createNetwork();
        network.proxies().forEach(proxy -> proxy.setDelay(roundTrip));
        return fixture.connect(network);
    }

    @Test
    void majorityWithARoundTripOfHalfASecondKeepsLeasesAndAdmitsARestartedNode() {
        fixture.start(3, DEFAULT_LEASE);
        LockClient client = connectWithRoundTrip(Duration.ofMillis(500));
        Lease lease = acquireOnEveryNode(client);

        Duration recoveryTime = measureDuration(() -> {
            fixture.getNode(1).restartEmpty();
            awaitAdmission(fixture.getNode(1), client);
        });

        assertThat(lease.isValid()).isTrue();
        assertThat(recoveryTime).isLessThan(DEFAULT_LEASE.multipliedBy(2));
    }
}
