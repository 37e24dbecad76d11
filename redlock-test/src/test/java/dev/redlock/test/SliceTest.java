package dev.redlock.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.test.AutoConfigureTestLocksTest.Orders;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;

/** A context without auto-configuration, as in a test slice, and with clients of its own. */
@SpringBootTest(properties = "redlock.wait-time=0s")
@AutoConfigureTestLocks
class SliceTest {

    @Test
    void theAnnotationLocks(@Autowired Orders orders, @Autowired TestLocks locks) {
        locks.holdElsewhere("order:7");
        assertThatThrownBy(() -> orders.pay(7, () -> {})).isInstanceOf(LockBusyException.class);
    }

    @Test
    void eachClientBeanGetsAStoreOfItsOwn(@Autowired LockClient primary, @Qualifier("ledger") LockClient ledger) {
        try (var first = primary.lock("key").acquire(Duration.ZERO);
                var second = ledger.lock("key").acquire(Duration.ZERO)) {
            assertThat(first.isValid() && second.isValid()).isTrue();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Import(Orders.class)
    static class Slice {
        @Bean
        @Primary
        LockClient everyday() {
            throw new AssertionError("The real client must not be built");
        }

        @Bean
        LockClient ledger() {
            return everyday();
        }
    }
}
