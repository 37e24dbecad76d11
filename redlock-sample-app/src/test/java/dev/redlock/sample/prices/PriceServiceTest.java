package dev.redlock.sample.prices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.LockLostException;
import dev.redlock.sample.ShopTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class PriceServiceTest extends ShopTest {
    @Autowired
    PriceService prices;

    @Test
    void theDatabaseRejectsAStaleFencingToken() {
        prices.setPrice("tea", 450);
        // Simulates a write with a higher token while this holder was paused.
        jdbc.sql("update redlock_fence set token = ?").param(Long.MAX_VALUE).update();

        assertThatThrownBy(() -> prices.setPrice("tea", 1)).isInstanceOf(LockLostException.class);

        assertThat(queryInt("select cents from product where sku = 'tea'")).isEqualTo(450);
    }
}
