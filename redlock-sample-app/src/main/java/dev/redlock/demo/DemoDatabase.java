package dev.redlock.demo;

import dev.redlock.spring.jdbc.JdbcFence;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.h2.jdbcx.JdbcConnectionPool;
import org.h2.tools.Server;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** The database that both shops share: an H2 server on loopback, which stops when this JVM exits. */
final class DemoDatabase {
    private final String password = UUID.randomUUID().toString();
    private final JdbcClient jdbc;
    private final int port;

    record Product(String sku, int stock, int sold) {}

    record Sale(long token, String soldBy) {}

    DemoDatabase() throws SQLException {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        JdbcConnectionPool pool = JdbcConnectionPool.create("jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1", "shop", password);
        new ResourceDatabasePopulator(
                        new ClassPathResource("schema.sql"),
                        new ClassPathResource(JdbcFence.SCHEMA),
                        new ClassPathResource("data.sql"))
                .execute(pool);
        jdbc = JdbcClient.create(pool);
        port = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start().getPort();
    }

    Map<String, String> getEnvironment() {
        return Map.of(
                "SPRING_DATASOURCE_URL",
                "jdbc:h2:tcp://127.0.0.1:" + port + "/mem:shop;LOCK_TIMEOUT=30000",
                "SPRING_DATASOURCE_USERNAME",
                "shop",
                "SPRING_DATASOURCE_PASSWORD",
                password);
    }

    /** Sets the stock of {@code sku} and deletes its sales. No purchase of it may be able to commit meanwhile. */
    void resetStock(String sku, int stock) {
        jdbc.sql("delete from sale where sku = ?").param(sku).update();
        jdbc.sql("update product set stock = ? where sku = ?")
                .params(stock, sku)
                .update();
    }

    Product readProduct(String sku) {
        return jdbc.sql(
                        "select stock, (select count(*) from sale where sale.sku = product.sku) from product where sku = ?")
                .param(sku)
                .query((row, _) -> new Product(sku, row.getInt(1), row.getInt(2)))
                .single();
    }

    /** Returns at most {@code limit} sales, newest first. */
    List<Sale> readLatestSales(String sku, int limit) {
        return jdbc.sql("select token, sold_by from sale where sku = ? order by id desc limit ?")
                .params(sku, limit)
                .query((row, _) -> new Sale(row.getLong(1), row.getString(2)))
                .list();
    }
}
