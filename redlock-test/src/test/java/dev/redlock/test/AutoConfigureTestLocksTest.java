package dev.redlock.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.LockLostException;
import dev.redlock.LockUnavailableException;
import dev.redlock.spring.DistributedLock;
import java.time.Duration;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;

@SpringBootTest(properties = {"redlock.wait-time=0s", "redlock.lease=4s"})
@AutoConfigureTestLocks
class AutoConfigureTestLocksTest {
    @Autowired
    Orders orders;

    @Autowired
    TestLocks locks;

    @Test
    void aBusyOrderIsNotPaid() {
        locks.holdElsewhere("order:7");
        assertThatThrownBy(() -> orders.pay(7, () -> {})).isInstanceOf(LockBusyException.class);
    }

    @Test
    void aLostLeaseFailsThePayment() {
        assertThatThrownBy(() -> orders.pay(7, () -> locks.loseLease("order:7")))
                .isInstanceOf(LockLostException.class);
    }

    @Test
    void anOutageFailsThePayment() {
        locks.outage();
        assertThatThrownBy(() -> orders.pay(7, () -> {})).isInstanceOf(LockUnavailableException.class);
    }

    @RepeatedTest(2)
    void eachTestStartsClean() {
        orders.pay(7, () -> assertThat(locks.isHeld("order:7")).isTrue());
        orders.nightly();
        assertThat(locks.isHeld("nightly")).isTrue();
        locks.holdElsewhere("order:7");
        locks.outage();
    }

    @Test
    void theConfiguredLeaseApplies(@Autowired LockClient client) {
        try (var lease = client.lock("key").acquire(Duration.ZERO)) {
            assertThat(lease.remaining()).isLessThanOrEqualTo(Duration.ofSeconds(4));
        }
    }

    /** It has no Redis nodes, so it could not start without the annotation. */
    @SpringBootConfiguration
    @EnableAutoConfiguration
    @Import(Orders.class)
    static class Application {}

    static class Orders {
        @DistributedLock(name = "order", key = "#id")
        public void pay(long id, Runnable work) {
            work.run();
        }

        @DistributedLock(name = "nightly", holdAtLeast = "1h")
        public void nightly() {}
    }
}
