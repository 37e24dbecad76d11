package dev.redlock.sample.stock;

import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.LockLostException;
import dev.redlock.sample.ShopTest;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class StockServiceTest extends ShopTest {
    @Autowired
    StockService stock;

    @Test
    void sellsOneItem() throws InterruptedException {
        assertThat(stock.buyItem("tea", Duration.ZERO)).isTrue();

        assertThat(queryInt("select stock from product where sku = 'tea'")).isEqualTo(99);
    }

    @Test
    void sellsNothingOnceTheLeaseIsLost() {
        var purchase = runInThread(() -> stock.buyItem("tea", Duration.ofMinutes(1)));
        awaitCondition().until(() -> locks.isHeld("sku:tea"));

        locks.loseLease("sku:tea");

        assertThatThrownBy(purchase.outcome()::get).hasCauseInstanceOf(LockLostException.class);
        assertThat(queryInt("select count(*) from sale")).isZero();
    }
}
