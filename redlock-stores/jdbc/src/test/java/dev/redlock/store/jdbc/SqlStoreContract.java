package dev.redlock.store.jdbc;

import dev.redlock.contract.StoreContract;
import java.util.function.Supplier;

/** The store contract, and the cases that every SQL database must pass in addition. They share one server. */
abstract class SqlStoreContract extends StoreContract
        implements SchemaCases, ClockStepCases, ReservationCases, LimitCases, UpgradeCases {

    SqlStoreContract(Supplier<DatabaseFixture> startDatabase) {
        super(() -> new SqlUnderTest(startDatabase.get()));
    }

    @Override
    public TestSchema createSchema() {
        return ((SqlUnderTest) store()).database().createSchema();
    }
}
