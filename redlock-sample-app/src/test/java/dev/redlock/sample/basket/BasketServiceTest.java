package dev.redlock.sample.basket;

import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.LockBusyException;
import dev.redlock.sample.ShopTest;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class BasketServiceTest extends ShopTest {
    @Autowired
    BasketService baskets;

    @Test
    void sellsEveryItem() {
        assertThat(baskets.checkOutBasket(Set.of("tea", "cocoa"))).isTrue();

        assertThat(queryInt("select count(*) from product where stock = 99")).isEqualTo(2);
    }

    @Test
    void oneBusyKeyFailsTheWholeCheckout() {
        locks.holdElsewhere("sku:tea");

        assertThatThrownBy(() -> baskets.checkOutBasket(Set.of("tea", "cocoa"))).isInstanceOf(LockBusyException.class);

        assertThat(queryInt("select count(*) from sale")).isZero();
        awaitCondition().until(() -> !locks.isHeld("sku:cocoa"));
    }
}
