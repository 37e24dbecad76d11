package dev.redlock.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.LockClient;
import dev.redlock.Redlock;
import dev.redlock.spring.DistributedLock;
import dev.redlock.testbed.FaultProxy;
import dev.redlock.testbed.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class BackgroundReleaseTest {

    public static class Orders {
        @DistributedLock(name = "order")
        public void pay() {}
    }

    @Test
    void callReturnsBeforeItsReleaseArrivesAndAnotherInstanceIsNotRefused() {
        try (RedisServer server = RedisServer.start();
                FaultProxy link = FaultProxy.to(server);
                LockClient nearby = Redlock.builder()
                        .nodes(server.getAddress())
                        .skipRecoveryWait(true)
                        .build()) {
            link.setDelay(Duration.ofMillis(300));
            new ApplicationContextRunner()
                    .withConfiguration(AutoConfigurations.of(
                            RedlockAutoConfiguration.class, DistributedLockAutoConfiguration.class))
                    .withPropertyValues("redlock.nodes=" + link.getAddress())
                    .withBean(Orders.class)
                    .run(context -> {
                        int inFlightCount = 0;
                        for (int call = 0; call < 3; call++) {
                            context.getBean(Orders.class).pay();
                            inFlightCount += server.call(redis -> redis.exists("lock:order")) ? 1 : 0;
                            nearby.lock("order").tryAcquire().orElseThrow().close();
                        }
                        assertThat(inFlightCount).isPositive();
                    });
        }
    }
}
