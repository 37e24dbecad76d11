package dev.redlock.contract;

class RedisQuorumContractTest extends StoreContract {
    RedisQuorumContractTest() {
        super(() -> new RedisUnderTest(5));
    }
}
