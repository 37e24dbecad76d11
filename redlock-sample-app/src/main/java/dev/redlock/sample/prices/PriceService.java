package dev.redlock.sample.prices;

import dev.redlock.spring.DistributedLock;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** With {@code fenced}, the database rejects a write whose fencing token is lower than one it has stored. */
@Service
public class PriceService {
    private final JdbcClient jdbc;

    PriceService(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @DistributedLock(name = "price", key = "#sku", fenced = true)
    @Transactional
    public void setPrice(String sku, int cents) {
        jdbc.sql("update product set cents = ? where sku = ?")
                .params(cents, sku)
                .update();
    }
}
