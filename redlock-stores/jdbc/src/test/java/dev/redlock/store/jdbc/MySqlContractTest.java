package dev.redlock.store.jdbc;

class MySqlContractTest extends SqlStoreContract implements PacketLimitCases {
    MySqlContractTest() {
        super(DatabaseFixture::startMySql);
    }
}
