package dev.redlock.store.jdbc;

import dev.redlock.contract.StoreArchitectureContract;

class JdbcArchitectureTest extends StoreArchitectureContract {
    JdbcArchitectureTest() {
        super(
                JdbcLocks.class,
                "java.sql..",
                "javax.sql..",
                "com.zaxxer.hikari..",
                "org.springframework.jdbc.datasource..");
    }
}
