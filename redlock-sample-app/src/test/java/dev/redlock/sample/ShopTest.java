package dev.redlock.sample;

import dev.redlock.test.AutoConfigureTestLocks;
import dev.redlock.test.TestLocks;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.context.jdbc.Sql;

/** Runs the shop on the in-memory store, and resets the database before each test. */
@SpringBootTest(properties = {"redlock.wait-time=100ms", "shop.report-cron=-"})
@AutoConfigureTestLocks
@Sql({"/empty.sql", "/data.sql"})
public abstract class ShopTest {
    @Autowired
    protected TestLocks locks;

    @Autowired
    protected JdbcClient jdbc;

    protected int queryInt(String query) {
        return jdbc.sql(query).query(Integer.class).single();
    }
}
