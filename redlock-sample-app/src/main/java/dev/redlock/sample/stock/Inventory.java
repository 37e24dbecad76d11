package dev.redlock.sample.stock;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The stock in the database. Reading it and writing it back is safe only under the product's lock. */
@Repository
public class Inventory {
    private final JdbcClient jdbc;
    private final String instanceName;

    Inventory(JdbcClient jdbc, @Value("${shop.instance}") String instanceName) {
        this.jdbc = jdbc;
        this.instanceName = instanceName;
    }

    public int readStock(String sku) {
        return jdbc.sql("select stock from product where sku = ?")
                .param(sku)
                .query(Integer.class)
                .optional()
                .orElse(0);
    }

    public void recordSale(String sku, int remainingStock, long token) {
        jdbc.sql("update product set stock = ? where sku = ?")
                .params(remainingStock, sku)
                .update();
        jdbc.sql("insert into sale (sku, token, sold_by) values (?, ?, ?)")
                .params(sku, token, instanceName)
                .update();
    }
}
