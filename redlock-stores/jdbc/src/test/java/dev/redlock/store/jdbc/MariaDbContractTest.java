package dev.redlock.store.jdbc;

class MariaDbContractTest extends SqlStoreContract implements PacketLimitCases {
    MariaDbContractTest() {
        super(DatabaseFixture::startMariaDb);
    }
}
