package dev.redlock.contract;

class SingleRedisContractTest extends StoreContract {
    SingleRedisContractTest() {
        super(() -> new RedisUnderTest(1));
    }
}
