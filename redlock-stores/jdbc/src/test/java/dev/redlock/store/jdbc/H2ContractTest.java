package dev.redlock.store.jdbc;

class H2ContractTest extends SqlStoreContract {
    H2ContractTest() {
        super(DatabaseFixture::startH2);
    }
}
