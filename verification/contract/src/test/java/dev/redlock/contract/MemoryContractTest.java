package dev.redlock.contract;

class MemoryContractTest extends StoreContract {
    MemoryContractTest() {
        super(MemoryUnderTest::new);
    }
}
