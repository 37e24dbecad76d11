package dev.redlock.store.common;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.spi.LockClients;
import dev.redlock.spi.StoreContext;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class HeartbeatThreadTest {

    @Test
    void aStoreThatNeverRespondsDoesNotBlockTheStart() {
        SessionQueue unresponsive = new FakeSessionQueue() {
            @Override
            public Session sendHeartbeat() throws InterruptedException {
                new CountDownLatch(1).await();
                return super.sendHeartbeat();
            }
        };
        StoreContext context = LockClients.createContext();
        Duration lease = Duration.ofHours(1);
        HeartbeatThread heartbeat =
                new HeartbeatThread("unresponsive", new SessionBackend(context, unresponsive, lease), lease);
        try {
            assertThat(heartbeat.start(Duration.ofMillis(50))).succeedsWithin(TIMEOUT.dividedBy(3));
            assertThat(heartbeat.isAvailable()).isFalse();
        } finally {
            heartbeat.stop();
            context.loop().close();
        }
    }
}
