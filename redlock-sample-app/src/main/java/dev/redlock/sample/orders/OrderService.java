package dev.redlock.sample.orders;

import dev.redlock.spring.DistributedLock;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The key does not depend on the method, so paying and cancelling one order exclude each other. */
@Service
public class OrderService {
    private final JdbcClient jdbc;

    OrderService(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @DistributedLock(name = "order", key = "#id")
    @Transactional
    public String payOrder(long id) {
        return settleOrder(id, "PAID");
    }

    @DistributedLock(name = "order", key = "#id")
    @Transactional
    public String cancelOrder(long id) {
        return settleOrder(id, "CANCELLED");
    }

    /** Sets {@code newStatus} only if the order is open. Returns the resulting status. */
    private String settleOrder(long id, String newStatus) {
        String status = jdbc.sql("select status from shop_order where id = ?")
                .param(id)
                .query(String.class)
                .single();
        if (!status.equals("OPEN")) {
            return status;
        }
        jdbc.sql("update shop_order set status = ? where id = ?")
                .params(newStatus, id)
                .update();
        return newStatus;
    }
}
