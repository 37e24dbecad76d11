package dev.redlock.store.jdbc;

import dev.redlock.LockClient;
import dev.redlock.contract.PartitionableClient;
import dev.redlock.contract.StoreUnderTest;
import dev.redlock.testbed.ReservedPort;
import java.time.Duration;
import java.util.List;

/** The SQL store on a migrated schema, for a user that may not run DDL. */
record SqlUnderTest(DatabaseFixture database, TestSchema schema) implements StoreUnderTest {
    static final Duration LEASE = StoreUnderTest.chooseLease(Duration.ofSeconds(4));

    SqlUnderTest(DatabaseFixture database) {
        this(database, database.createSchema().migrate());
    }

    @Override
    public Duration lease() {
        return LEASE;
    }

    @Override
    public int getBulkCycleCount() {
        return 500;
    }

    @Override
    public LockClient connect() {
        return schema.createBuilder().lease(LEASE).build();
    }

    @Override
    public PartitionableClient connectPartitionable() {
        return PartitionableClient.createProxied(List.of(database.port()), proxyAddress -> {
            String url = schema.userUrl().replace(ReservedPort.HOST + ":" + database.port(), proxyAddress);
            return JdbcLocks.builder(TestSchema.createPool(url)).lease(LEASE).build();
        });
    }

    @Override
    public long countRecords() {
        return schema.countRows("TRUE");
    }

    @Override
    public void close() {
        database.close();
    }
}
