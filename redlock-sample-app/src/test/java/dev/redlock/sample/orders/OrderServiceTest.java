package dev.redlock.sample.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.LockBusyException;
import dev.redlock.sample.ShopTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class OrderServiceTest extends ShopTest {
    @Autowired
    OrderService orders;

    @Test
    void payAndCancelAcquireTheSameLock() {
        locks.holdElsewhere("order:1");

        assertThatThrownBy(() -> orders.payOrder(1)).isInstanceOf(LockBusyException.class);
        assertThatThrownBy(() -> orders.cancelOrder(1)).isInstanceOf(LockBusyException.class);
        assertThat(orders.payOrder(2)).isEqualTo("PAID");
    }

    @Test
    void aCancelledOrderCannotBePaid() {
        assertThat(orders.cancelOrder(1)).isEqualTo("CANCELLED");
        assertThat(orders.payOrder(1)).isEqualTo("CANCELLED");
    }
}
